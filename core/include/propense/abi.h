/* The boundary between a Propense host and its plugins. Compiles as C99 and as C++.
 *
 * Growth rules: every struct starts with its own size and gains members only at its end, where
 * zero means "absent". Test for a late member with PROPENSE_HAS. A new ability is a new string id.
 *
 * Unless a comment says otherwise, a pointer is borrowed for the length of the call, text is
 * UTF-8, and no exception may leave a function. */
#ifndef PROPENSE_ABI_H
#define PROPENSE_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PROPENSE_ABI_VERSION 1

#define PROPENSE_EXPORT __attribute__((visibility("default")))

/* True if the other side's copy of the struct is new enough to hold `member`. */
#define PROPENSE_HAS(pointer, type, member) ((pointer)->size > offsetof(type, member))

typedef int32_t propense_status;
enum {
  PROPENSE_OK = 0,
  PROPENSE_FAILED = 1,
  PROPENSE_BAD_INPUT = 2, /* the user can mend it: data or configuration */
  PROPENSE_CANCELLED = 3
};

/* ---- String ids ---- */

#define PROPENSE_KIND_POSTERIOR "posterior"
#define PROPENSE_KIND_ESTIMATOR "propensity"
#define PROPENSE_KIND_LEARNER "learner"
#define PROPENSE_KIND_LABELER "labeler"
#define PROPENSE_KIND_SAMPLER "sampler"
#define PROPENSE_KIND_CORRECTOR "corrector"
#define PROPENSE_KIND_CHOOSER "chooser"

/* What a review is for. */
#define PROPENSE_GOAL_ESTIMATE "estimate"
#define PROPENSE_GOAL_FIND "find"

/* What `predict` is asked for. */
#define PROPENSE_OUTPUT_TARGET "target"         /* posteriors: P(target | x) */
#define PROPENSE_OUTPUT_PROPENSITY "propensity" /* estimators: e(x) */
#define PROPENSE_OUTPUT_CLASS "class"           /* learners, and estimators that have it: y(x) */

/* Named results that others read. Each is optional. */
/* What a posterior's fit added to its summed log loss. */
#define PROPENSE_RESULT_PENALTY "penalty"
#define PROPENSE_RESULT_PREVALENCE_ERROR "prevalence_standard_error" /* of the mean of y(x) */
/* The mean of e(x), from an estimator whose y and e would fit the labels as well if swapped. */
#define PROPENSE_RESULT_SWAPPED_PREVALENCE "swapped_prevalence"
/* Text: a simpler estimator that, where the parameters which the two share agree, can load this
 * one's saved state and is then as if it had been fitted to the same input. */
#define PROPENSE_RESULT_CONTAINS "contains"
/* The true e of every negative, from a labeler whose formula is for the positives alone. */
#define PROPENSE_RESULT_PROPENSITY_OF_NEGATIVES "propensity_of_negatives"

/* What `generate` hands over. */
#define PROPENSE_PRODUCT_LABELS "labels"         /* labelers: s, one column */
#define PROPENSE_PRODUCT_PROPENSITY "propensity" /* labelers: the true e, one column */
#define PROPENSE_PRODUCT_FEATURES "features"     /* samplers: x */
#define PROPENSE_PRODUCT_CLASSES "classes"       /* samplers: y, one column */

/* What a column of x holds. */
#define PROPENSE_COLUMN_NUMBER "number"
#define PROPENSE_COLUMN_DATE "date"
#define PROPENSE_COLUMN_MISSING "missing"   /* above 0 where its source has no value */
#define PROPENSE_COLUMN_CATEGORY "category" /* above 0 where its source has this level */
#define PROPENSE_COLUMN_WORD "word"         /* the weight of this term in its source's text */

/* Capabilities. The host never sends an input that a component has not declared. It leaves out
 * checked rows, column roles, a known prevalence and hints, and refuses weights and targets. */
#define PROPENSE_CAN_WEIGHTS "weights"
#define PROPENSE_CAN_SOFT_TARGETS "soft_targets"
#define PROPENSE_CAN_TARGETS_ABOVE_ONE "targets_above_one"
#define PROPENSE_CAN_WARM_START "warm_start"     /* honours warm_start and step_limit */
#define PROPENSE_CAN_SPARSE_INPUT "sparse_input" /* without it the host makes a dense copy */
#define PROPENSE_CAN_VERIFIED_ROWS "verified_rows"
#define PROPENSE_CAN_COLUMN_ROLES "column_roles"
#define PROPENSE_CAN_KNOWN_PREVALENCE "known_prevalence"
#define PROPENSE_CAN_CLASS_POSTERIOR "class_posterior"   /* an estimator with a y(x) of its own */
#define PROPENSE_CAN_NEEDS_PROPENSITY "needs_propensity" /* a learner that cannot do without e */
#define PROPENSE_CAN_OUT_OF_SAMPLE "out_of_sample"       /* implements `out_of_sample` */
#define PROPENSE_CAN_OVERFITS "overfits" /* its scores of its own training rows are too sure */
/* Its `out_of_sample` holds a group out as a whole. Without it, the host cross-fits grouped rows.
 */
#define PROPENSE_CAN_GROUPS "groups"
/* It draws rows, or columns, by their position, so their order acts as a seed does. */
#define PROPENSE_CAN_SAMPLES_ROWS "samples_rows"
#define PROPENSE_CAN_SAMPLES_COLUMNS "samples_columns"
#define PROPENSE_CAN_NEEDS_FEATURES "needs_features" /* a chooser that reads x */
/* It has each of its other capabilities only where its children have it too. */
#define PROPENSE_CAN_FOLLOWS_CHILDREN "follows_children"

/* ---- Data ---- */

enum { PROPENSE_DENSE = 0, PROPENSE_SPARSE_ROWS = 1 };

/* Rows are samples. Every value is finite. */
typedef struct propense_matrix {
  uint64_t size;
  int64_t layout;
  int64_t rows;
  int64_t columns;
  const double* values;
  /* Dense: entry (i, j) is values[i * row_stride + j * column_stride]. */
  int64_t row_stride;
  int64_t column_stride;
  /* Sparse: row i holds values[k] in column column_indices[k], columns ascending, for k from
   * row_starts[i] up to row_starts[i + 1]. */
  const int64_t* row_starts;
  const int64_t* column_indices;
} propense_matrix;

/* One column of x. It lives until the next fit, or the end, of the instance that is given it.
 *
 * An input's `column_info` is NULL, or has a pointer for each column of x. That is NULL where
 * nothing is known, as of a column that a parent made. */
typedef struct propense_column_info {
  uint64_t size;
  const char* name;   /* "age", "age=missing", "race=white" */
  const char* source; /* the column of the user's table: "age", "race" */
  const char* type;
  const char* level; /* of a category, or a word's term; else empty */
} propense_column_info;

/* What the components of a method learn from. Arrays have one entry a row; NULL means not given. */
typedef struct propense_fit_input {
  uint64_t size;
  const propense_matrix* x;
  const double* target; /* s for estimators and learners, y for labelers and samplers */
  const double* weight;
  const double* propensity;
  const double* verified; /* the true class where it was checked, else NaN */
  /* Column roles. A count of 0 means all columns. */
  const int64_t* class_columns;
  int64_t class_column_count;
  const int64_t* propensity_columns;
  int64_t propensity_column_count;
  /* Both or neither are known; 0 means unknown. Their product is the labeled share. */
  double prevalence;
  double label_frequency;
  int64_t warm_start; /* nonzero: go on from the previous fit, which had the same columns */
  int64_t step_limit; /* above 0: an improvement within so many steps will do */
  /* Rows with one value here are one case, and are to be held out together. A child that is given
   * none, and as many rows as its parent has, gets its parent's. */
  const int64_t* group;
  const propense_column_info* const* column_info;
} propense_fit_input;

/* Rows, and what the method says of each before any answer. */
typedef struct propense_scored_rows {
  uint64_t size;
  const propense_matrix* x;
  const double* p_hidden;   /* P(y=1 | s=0, x) */
  const double* p_label;    /* h(x) */
  const double* p_positive; /* y(x) */
} propense_scored_rows;

/* What a corrector learns from: the whole table, in which at least one row has an answer. */
typedef struct propense_corrector_input {
  uint64_t size;
  const propense_scored_rows* rows;
  const char* goal;
  const double* label;  /* s; a checked row has the label that it had when it was drawn */
  const double* weight; /* of the row in the method's fit */
  /* 1 or 0; NaN for none; or between, where the method's guess stands in for a missing answer. */
  const double* answer;
  const double* answer_weight; /* 0 where there is no answer */
  const int64_t* group;        /* as in propense_fit_input; may be NULL */
  int64_t is_sample;           /* nonzero if rows were drawn by chance, and not picked by hand */
  const propense_column_info* const* column_info;
} propense_corrector_input;

/* What a chooser chooses from. Arrays have one entry for each candidate: an open row, or case. */
typedef struct propense_chooser_input {
  uint64_t size;
  const propense_matrix* x; /* has no columns unless the chooser declares needs_features */
  const char* goal;
  const double* p_hidden;
  const double* count; /* of the population that it stands for */
  const double* value; /* if it is positive */
  const double* cost;  /* of checking it; above 0 */
  /* The round may spend `budget`, and a candidate takes `price` of it: its cost, or 1 if the round
   * is a number of rows. */
  const double* price;
  double budget;
  /* Candidate i is in group groups[i * grouping_count + j] of the j-th column that the user wants
   * counts by. Groups are numbered from 0. */
  const int64_t* groups;
  int64_t grouping_count;
  const propense_column_info* const* column_info;
} propense_chooser_input;

/* ---- Parameters ---- */

enum {
  PROPENSE_TYPE_BOOLEAN = 0,
  PROPENSE_TYPE_INTEGER = 1,
  PROPENSE_TYPE_NUMBER = 2,
  PROPENSE_TYPE_WORD = 3, /* one of `words` */
  PROPENSE_TYPE_CHILD = 4,
  PROPENSE_TYPE_CHILD_LIST = 5,
  PROPENSE_TYPE_TEXT = 6, /* any, as it is written */
  PROPENSE_TYPE_TEXT_LIST = 7
};

enum {
  PROPENSE_AT_LEAST = 1, /* value >= minimum */
  PROPENSE_ABOVE = 2,    /* value > minimum */
  PROPENSE_AT_MOST = 4,  /* value <= maximum */
  PROPENSE_BELOW = 8     /* value < maximum */
};

typedef struct propense_parameter {
  uint64_t size;
  const char* name; /* lower case */
  const char* help;
  int64_t type;
  const char* default_value; /* as a user would write it: "0.5", "auto", "{use: gp}" */
  int64_t bounds;            /* the sum of the bounds that apply */
  double minimum;
  double maximum;
  /* NULL, or a list that ends in NULL. A number may have words too, as in `inducing: all`. */
  const char* const* words;
  const char* child_kind;
  /* NULL, or a list that ends in NULL. Each is a capability, or several as in "a or b". */
  const char* const* child_needs;
} propense_parameter;

/* A parameter's value, already checked against its declaration. */
typedef struct propense_value {
  uint64_t size;
  const char* word; /* NULL unless the value is one of the declared words */
  int64_t integer;  /* also a boolean, and the number of children or of texts */
  double number;
  const char* const* texts; /* one, unless the type is a list */
} propense_value;

/* ---- What the host lends ---- */

/* A component instance as the host knows it: the plugin's own, or one of its children. */
typedef struct propense_node propense_node;

/* Named arrays and children being saved or loaded. */
typedef struct propense_archive propense_archive;

/* Where `generate` puts its products. */
typedef struct propense_sink propense_sink;

typedef propense_status (*propense_task)(void* closure, int64_t index);

/* Lives as long as the process. Any function may be called from any thread, but one node or
 * archive must not be changed from two at once. After a status other than OK, `last_error` has
 * the message, on the same thread, until the next call. */
typedef struct propense_host {
  uint64_t size;

  const char* (*last_error)(void);
  /* Call just before returning a failure, on the thread that returns it. */
  void (*set_error)(const char* message);

  /* The value lives as long as the node. NULL for a name that was not declared. */
  const propense_value* (*parameter)(propense_node* self, const char* name);
  /* Depends only on the root seed, the node's place in the tree, `stream` and `index`. */
  uint64_t (*seed)(propense_node* self, const char* stream, uint64_t index);
  /* Runs task(closure, 0..count-1) on the host's threads and waits. May nest. Stops at the first
   * failure. BLAS runs on one thread throughout. */
  propense_status (*parallel_for)(propense_node* self, int64_t count, propense_task task,
                                  void* closure);
  /* Returns PROPENSE_CANCELLED once the user wants out. A total of 0 only asks that. */
  propense_status (*progress)(propense_node* self, int64_t done, int64_t total);
  /* Refuses, naming `purpose`, if the machine could not hold so many bytes. */
  propense_status (*require_memory)(double bytes, const char* purpose);
  propense_status (*warn)(propense_node* self, const char* message);
  propense_status (*report_text)(propense_node* self, const char* name, const char* text);
  propense_status (*report_number)(propense_node* self, const char* name, double number);
  propense_status (*report_numbers)(propense_node* self, const char* name, const double* numbers,
                                    int64_t count);

  /* A fresh instance of entry `item` (0 unless a list) of a child parameter. Instances with
   * different `copy` draw different random numbers. The caller releases it. */
  propense_status (*spawn)(propense_node* self, const char* parameter, int64_t item, uint64_t copy,
                           propense_node** child);
  void (*release)(propense_node* child);
  const char* (*name)(propense_node* child); /* lives as long as the process */
  int64_t (*can)(propense_node* child, const char* capability);
  propense_status (*fit)(propense_node* child, const propense_fit_input* input);
  propense_status (*predict)(propense_node* child, const char* output, const propense_matrix* x,
                             double* scores);
  /* Scores each row of `input` by a model that did not see its target: by the child's own means
   * if it declares them (it must then have been fitted on `input`), else by cross-fitting. */
  propense_status (*out_of_sample)(propense_node* child, const propense_fit_input* input,
                                   double* scores);
  /* Numbers that the child reported, valid until its next fit. NULL if there are none. */
  const double* (*result)(propense_node* child, const char* name, int64_t* count);

  /* Arrays are column-major. `load_array` lends its values until `state` returns. */
  int64_t (*is_loading)(propense_archive* archive);
  int64_t (*holds)(propense_archive* archive, const char* key);
  propense_status (*save_array)(propense_archive* archive, const char* key, const double* values,
                                int64_t rows, int64_t columns);
  propense_status (*load_array)(propense_archive* archive, const char* key, const double** values,
                                int64_t* rows, int64_t* columns);
  propense_status (*save_child)(propense_archive* archive, const char* key, propense_node* child);
  propense_status (*load_child)(propense_archive* archive, const char* key, propense_node** child);

  /* Copies one product of `generate`. */
  propense_status (*put)(propense_sink* sink, const char* product, const propense_matrix* values);

  /* Deals the rows of `input` into folds 0..count-1, each with its share of the targets that are 1
   * and of those that are 0. It depends on the node's seed and the rows' values, not their order.
   * A group stays together, as do fewer than ten rows with the same features. With fewer such
   * units that have weight than folds, the last folds are unused. */
  propense_status (*folds)(propense_node* self, const propense_fit_input* input, int64_t count,
                           int64_t* fold_of);
} propense_host;

/* ---- What a plugin gives ---- */

/* Lives as long as the process. Different instances are used from different threads at once;
 * so is `predict` on one fitted instance. Functions that the kind does not need may be NULL. */
typedef struct propense_component {
  uint64_t size;
  const char* kind;
  const char* name; /* lower-case letters, digits and underscores */
  const char* summary;
  const char* assumption;
  const char* citation;
  const char* const* capabilities;             /* NULL, or a list that ends in NULL */
  const propense_parameter* const* parameters; /* the same */

  /* `self` stays valid until `destroy` returns. */
  propense_status (*create)(const propense_host* host, propense_node* self, void** instance);
  void (*destroy)(void* instance);
  propense_status (*fit)(void* instance, const propense_fit_input* input);
  /* Writes one probability a row. */
  propense_status (*predict)(void* instance, const char* output, const propense_matrix* x,
                             double* scores);
  /* Called after `fit` with the same input. An estimator scores e, a posterior its target. */
  propense_status (*out_of_sample)(void* instance, const propense_fit_input* input, double* scores);
  propense_status (*state)(void* instance, propense_archive* archive);
  propense_status (*generate)(void* instance, const propense_fit_input* input, propense_sink* sink);
  /* Optional, for an estimator with a y(x) of its own: both outputs of `predict` in one pass. */
  propense_status (*predict_both)(void* instance, const propense_matrix* x, double* y, double* e);

  /* A corrector has these two and `state`. It writes each row's p_hidden, as `predict` would. */
  propense_status (*fit_corrector)(void* instance, const propense_corrector_input* input);
  propense_status (*correct)(void* instance, const propense_scored_rows* rows, double* p_hidden);
  /* A chooser has only this. It writes a weight for each candidate, in proportion to which the host
   * draws, or infinity to take the candidate for certain. */
  propense_status (*choose)(void* instance, const propense_chooser_input* input, double* weights);
} propense_component;

typedef struct propense_plugin {
  uint64_t size;
  uint64_t abi_version;
  const propense_component* const* components; /* a list that ends in NULL */
} propense_plugin;

/* The one symbol that a plugin exports. May be called more than once; returns NULL on failure. */
PROPENSE_EXPORT const propense_plugin* propense_entry(void);

#ifdef __cplusplus
}
#endif

#endif
