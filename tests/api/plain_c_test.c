/* The C API from C: every job on a table in memory, and what a careless caller is told. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "propense/api.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == PROPENSE_OK)
#define REFUSED(call, words) EXPECT((call) == PROPENSE_BAD_INPUT && strstr(propense_error(), words))

enum { rows = 1200, part_rows = 400 };

static void expect(int holds, const char* what, int line) {
  if (holds) return;
  printf("line %d: %s\nlast error: %s\n", line, what, propense_error());
  exit(1);
}

/* The upper half is positive, and every other row of it is labeled. */
static int class_of(int64_t row) { return row * 7 % rows >= rows / 2; }

static propense_table* table_of(int first, int count) {
  static const char* const words[] = {"no", "yes"};
  double x[rows];
  int64_t ids[rows];
  int32_t s[rows], y[rows];
  for (int k = 0; k < count; ++k) {
    const int row = first + k;
    x[k] = (row * 7 % rows) / 100.0;
    ids[k] = 1700000000000000000 + row;
    y[k] = class_of(row);
    s[k] = y[k] && row % 2;
  }
  const propense_column columns[] = {
      {.name = "x", .type = PROPENSE_NUMBERS, .numbers = x},
      {.name = "(id)", .type = PROPENSE_INTEGERS, .integers = ids},
      {.name = "(label)", .type = PROPENSE_TEXTS, .codes = s, .text_count = 2, .texts = words},
      {.name = "(truth)", .type = PROPENSE_TEXTS, .codes = y, .text_count = 2, .texts = words}};
  propense_table* table = NULL;
  OK(propense_table_new(count, &table));
  for (int j = 0; j < 4; ++j) {
    propense_column column = columns[j];
    column.size = sizeof column;
    column.rows = count;
    OK(propense_table_add(table, &column));
  }
  return table;
}

static propense_status read_part(void* closure, int64_t number, const propense_table** part) {
  propense_table** latest = closure;
  propense_release(*latest);
  *latest = number < rows / part_rows ? table_of((int)number * part_rows, part_rows) : NULL;
  *part = *latest;
  return PROPENSE_OK;
}

static void shout(void* closure, const char* key, const char* value, char* spelled, size_t room) {
  snprintf(spelled, room, "%s%s%s!", (const char*)closure, key, value);
}

/* The latest settings and result, which the next of each frees. */
static propense_settings* settings = NULL;
static propense_result* result = NULL;

static const propense_settings* yaml(const char* text) {
  propense_release(settings);
  OK(propense_settings_new(NULL, text, &settings));
  return settings;
}

static propense_result** next_result(void) {
  propense_release(result);
  result = NULL;
  return &result;
}

static int says(const char* words) {
  return strstr(propense_result_text(result, NULL), words) != NULL;
}

static void review(propense_study* study) {
  OK(propense_study_draw(study, yaml("{rows: 50, goal: estimate}")));
  OK(propense_study_drawn(study, next_result()));
  const propense_column* drawn = propense_result_column(result, "row");
  EXPECT(drawn->rows == 50);
  double classes[50];
  for (int k = 0; k < 50; ++k) classes[k] = class_of(drawn->integers[k]);
  const propense_column verified = {
      .size = sizeof verified, .name = "verified", .rows = 50, .numbers = classes};
  propense_table* sheet = NULL;
  OK(propense_table_new(50, &sheet));
  OK(propense_table_add(sheet, propense_result_column(result, "key")));
  REFUSED(propense_study_answer(study, sheet), "'verified'");
  OK(propense_table_add(sheet, &verified));
  OK(propense_study_answer(study, sheet));
  propense_release(sheet);
  OK(propense_study_text(study, "summary", next_result()));
  EXPECT(says("\"checked\": 50"));
}

static void use_model(const propense_model* model, const propense_table* table) {
  OK(propense_predict(model, yaml("reasons: 1"), table, NULL, next_result()));
  const propense_column* p = propense_result_column(result, "p_positive");
  int right = 0;
  for (int row = 0; row < rows; ++row) right += (p->numbers[row] > 0.5) == class_of(row);
  EXPECT(p->rows == rows && right > 0.9 * rows);
  const propense_column* why = propense_result_column(result, "reason_1");
  EXPECT(strstr(why->texts[why->codes[170]], "x = 11.9") != NULL);
  EXPECT(propense_result_column(result, "reason_2") == NULL);

  OK(propense_estimate(model, NULL, table, next_result()));
  EXPECT(says("\"rows\": 1200") && says("\"notices\""));
  OK(propense_evaluate(model, NULL, table, NULL, NULL, next_result()));
  EXPECT(says("\"labeled\": 300") && !says("\"truth\": null"));
}

struct Job {
  const propense_session* session;
  const propense_study_options* options;
  propense_status status;
};

static void fit_in(void* closure) {
  struct Job* job = closure;
  propense_study* study = NULL;
  job->status = propense_study_fit(job->session, NULL, job->options, &study);
  EXPECT(study == NULL);
}

int main(void) {
  propense_session* session = NULL;
  OK(propense_session_new(2, NULL, &session));
  propense_table *whole = table_of(0, rows), *parts = NULL, *latest = NULL;
  OK(propense_table_of_parts(read_part, &latest, &parts));

  const char* const pipelines[] = {"{method: joint, report: false}",
                                   "{method: joint, report: false, max_rows: 700}"};
  const propense_table* tables[] = {whole, parts};
  for (int k = 0; k < 2; ++k) {
    const propense_study_options options = {.size = sizeof options, .table = tables[k]};
    propense_study* study = NULL;
    propense_model* model = NULL;
    OK(propense_study_fit(session, yaml(pipelines[k]), &options, &study));
    OK(propense_study_scores(study, NULL, next_result()));
    const int64_t fitted = propense_result_column(result, "row")->rows;
    EXPECT(k == 0 ? fitted == rows : fitted < 800);
    review(study);
    OK(propense_study_model(study, &model));
    propense_release(study);
    use_model(model, tables[k]);
    propense_release(model);
  }

  OK(propense_inspect(session, NULL, whole, next_result()));
  EXPECT(says("\"features\": 1"));
  OK(propense_simulate(session, yaml("labels: {use: constant, c: 0.25}"), whole, NULL,
                       next_result()));
  EXPECT(propense_result_column(result, "true_propensity")->numbers[rows - 1] == 0.25);

  REFUSED(propense_simulate(session, NULL, whole, NULL, next_result()), "generator in labels");
  OK(propense_session_spell(session, shout, "-"));
  REFUSED(propense_simulate(session, NULL, whole, NULL, next_result()), "generator in -labels!");
  REFUSED(propense_predict(NULL, NULL, whole, NULL, next_result()), "null");
  REFUSED(propense_inspect(session, NULL, whole, NULL), "null");
  REFUSED(propense_inspect(session, NULL, NULL, next_result()), "data.file");
  const double halves[] = {0.5, 0.5}, signs[] = {1, -1};
  REFUSED(propense_judge(2, halves, signs, halves, NULL, 0.01, next_result()), "labels: expected");
  propense_column careless = {.name = "z", .rows = rows};
  REFUSED(propense_table_add(whole, &careless), "size");
  careless.size = sizeof careless;
  REFUSED(propense_table_add(whole, &careless), "null");

  propense_cancellation* cancellation = NULL;
  OK(propense_cancellation_new(&cancellation));
  propense_cancel(cancellation);
  const propense_study_options options = {.size = sizeof options, .table = whole};
  struct Job job = {session, &options, PROPENSE_OK};
  propense_watch(cancellation, fit_in, &job);
  EXPECT(job.status == PROPENSE_CANCELLED);

  void* handles[] = {session, whole, parts, latest, cancellation, settings, result};
  for (size_t k = 0; k < sizeof handles / sizeof *handles; ++k) propense_release(handles[k]);
  return 0;
}
