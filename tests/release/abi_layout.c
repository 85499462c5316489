/* The layout and the constants of ABI 1 on 64-bit platforms. Lines are only ever added here. */
#include "propense/abi.h"

#define AT(type, member, offset) \
  _Static_assert(offsetof(type, member) == (offset), #member " moved")
#define IS(constant, value) _Static_assert((constant) == (value), #constant " changed")

AT(propense_matrix, size, 0);
AT(propense_matrix, layout, 8);
AT(propense_matrix, rows, 16);
AT(propense_matrix, columns, 24);
AT(propense_matrix, values, 32);
AT(propense_matrix, row_stride, 40);
AT(propense_matrix, column_stride, 48);
AT(propense_matrix, row_starts, 56);
AT(propense_matrix, column_indices, 64);

AT(propense_column_info, size, 0);
AT(propense_column_info, name, 8);
AT(propense_column_info, source, 16);
AT(propense_column_info, type, 24);
AT(propense_column_info, level, 32);

AT(propense_fit_input, size, 0);
AT(propense_fit_input, x, 8);
AT(propense_fit_input, target, 16);
AT(propense_fit_input, weight, 24);
AT(propense_fit_input, propensity, 32);
AT(propense_fit_input, verified, 40);
AT(propense_fit_input, class_columns, 48);
AT(propense_fit_input, class_column_count, 56);
AT(propense_fit_input, propensity_columns, 64);
AT(propense_fit_input, propensity_column_count, 72);
AT(propense_fit_input, prevalence, 80);
AT(propense_fit_input, label_frequency, 88);
AT(propense_fit_input, warm_start, 96);
AT(propense_fit_input, step_limit, 104);
AT(propense_fit_input, group, 112);
AT(propense_fit_input, column_info, 120);

AT(propense_parameter, size, 0);
AT(propense_parameter, name, 8);
AT(propense_parameter, help, 16);
AT(propense_parameter, type, 24);
AT(propense_parameter, default_value, 32);
AT(propense_parameter, bounds, 40);
AT(propense_parameter, minimum, 48);
AT(propense_parameter, maximum, 56);
AT(propense_parameter, words, 64);
AT(propense_parameter, child_kind, 72);
AT(propense_parameter, child_needs, 80);

AT(propense_value, size, 0);
AT(propense_value, word, 8);
AT(propense_value, integer, 16);
AT(propense_value, number, 24);

AT(propense_host, size, 0);
AT(propense_host, last_error, 8);
AT(propense_host, set_error, 16);
AT(propense_host, parameter, 24);
AT(propense_host, seed, 32);
AT(propense_host, parallel_for, 40);
AT(propense_host, progress, 48);
AT(propense_host, require_memory, 56);
AT(propense_host, warn, 64);
AT(propense_host, report_text, 72);
AT(propense_host, report_number, 80);
AT(propense_host, report_numbers, 88);
AT(propense_host, spawn, 96);
AT(propense_host, release, 104);
AT(propense_host, name, 112);
AT(propense_host, can, 120);
AT(propense_host, fit, 128);
AT(propense_host, predict, 136);
AT(propense_host, out_of_sample, 144);
AT(propense_host, result, 152);
AT(propense_host, is_loading, 160);
AT(propense_host, holds, 168);
AT(propense_host, save_array, 176);
AT(propense_host, load_array, 184);
AT(propense_host, save_child, 192);
AT(propense_host, load_child, 200);
AT(propense_host, put, 208);
AT(propense_host, folds, 216);

AT(propense_component, size, 0);
AT(propense_component, kind, 8);
AT(propense_component, name, 16);
AT(propense_component, summary, 24);
AT(propense_component, assumption, 32);
AT(propense_component, citation, 40);
AT(propense_component, capabilities, 48);
AT(propense_component, parameters, 56);
AT(propense_component, create, 64);
AT(propense_component, destroy, 72);
AT(propense_component, fit, 80);
AT(propense_component, predict, 88);
AT(propense_component, out_of_sample, 96);
AT(propense_component, state, 104);
AT(propense_component, generate, 112);
AT(propense_component, predict_both, 120);
AT(propense_component, fit_corrector, 128);
AT(propense_component, correct, 136);
AT(propense_component, choose, 144);

AT(propense_scored_rows, size, 0);
AT(propense_scored_rows, x, 8);
AT(propense_scored_rows, p_hidden, 16);
AT(propense_scored_rows, p_label, 24);
AT(propense_scored_rows, p_positive, 32);

AT(propense_corrector_input, size, 0);
AT(propense_corrector_input, rows, 8);
AT(propense_corrector_input, goal, 16);
AT(propense_corrector_input, label, 24);
AT(propense_corrector_input, weight, 32);
AT(propense_corrector_input, answer, 40);
AT(propense_corrector_input, answer_weight, 48);
AT(propense_corrector_input, group, 56);
AT(propense_corrector_input, is_sample, 64);
AT(propense_corrector_input, column_info, 72);

AT(propense_chooser_input, size, 0);
AT(propense_chooser_input, x, 8);
AT(propense_chooser_input, goal, 16);
AT(propense_chooser_input, p_hidden, 24);
AT(propense_chooser_input, count, 32);
AT(propense_chooser_input, value, 40);
AT(propense_chooser_input, cost, 48);
AT(propense_chooser_input, price, 56);
AT(propense_chooser_input, budget, 64);
AT(propense_chooser_input, groups, 72);
AT(propense_chooser_input, grouping_count, 80);
AT(propense_chooser_input, column_info, 88);

AT(propense_plugin, size, 0);
AT(propense_plugin, abi_version, 8);
AT(propense_plugin, components, 16);

IS(PROPENSE_OK, 0);
IS(PROPENSE_FAILED, 1);
IS(PROPENSE_BAD_INPUT, 2);
IS(PROPENSE_CANCELLED, 3);
IS(PROPENSE_DENSE, 0);
IS(PROPENSE_SPARSE_ROWS, 1);
IS(PROPENSE_TYPE_BOOLEAN, 0);
IS(PROPENSE_TYPE_INTEGER, 1);
IS(PROPENSE_TYPE_NUMBER, 2);
IS(PROPENSE_TYPE_WORD, 3);
IS(PROPENSE_TYPE_CHILD, 4);
IS(PROPENSE_TYPE_CHILD_LIST, 5);
IS(PROPENSE_AT_LEAST, 1);
IS(PROPENSE_ABOVE, 2);
IS(PROPENSE_AT_MOST, 4);
IS(PROPENSE_BELOW, 8);
