/* An estimator that knows only the first release's ABI: e is a parameter, and y = min(1, h / e)
 * for a child's h. */
#include <stdlib.h>
#include <string.h>

#include "propense/abi.h"

typedef struct Scaled {
  const propense_host* host;
  propense_node* self;
  propense_node* posterior;
  double e;
} Scaled;

static propense_status create(const propense_host* host, propense_node* self, void** instance) {
  Scaled* scaled = malloc(sizeof *scaled);
  if (!scaled) return PROPENSE_FAILED;
  *scaled = (Scaled){host, self, NULL, host->parameter(self, "e")->number};
  *instance = scaled;
  return PROPENSE_OK;
}

static void drop_posterior(Scaled* scaled) {
  if (scaled->posterior) scaled->host->release(scaled->posterior);
  scaled->posterior = NULL;
}

static void destroy(void* instance) {
  drop_posterior(instance);
  free(instance);
}

static propense_status fit(void* instance, const propense_fit_input* input) {
  Scaled* scaled = instance;
  drop_posterior(scaled);
  const propense_status status =
      scaled->host->spawn(scaled->self, "posterior", 0, 0, &scaled->posterior);
  if (status != PROPENSE_OK) return status;
  const propense_fit_input labels = {.size = sizeof labels, .x = input->x, .target = input->target};
  return scaled->host->fit(scaled->posterior, &labels);
}

static propense_status predict(void* instance, const char* output, const propense_matrix* x,
                               double* scores) {
  const Scaled* scaled = instance;
  const propense_status status =
      scaled->host->predict(scaled->posterior, PROPENSE_OUTPUT_TARGET, x, scores);
  if (status != PROPENSE_OK) return status;
  const int wants_e = strcmp(output, PROPENSE_OUTPUT_PROPENSITY) == 0;
  for (int64_t i = 0; i < x->rows; ++i) {
    const double y = scores[i] < scaled->e ? scores[i] / scaled->e : 1;
    scores[i] = wants_e ? scaled->e : y;
  }
  return PROPENSE_OK;
}

static propense_status state(void* instance, propense_archive* archive) {
  Scaled* scaled = instance;
  if (!scaled->host->is_loading(archive))
    return scaled->host->save_child(archive, "posterior", scaled->posterior);
  drop_posterior(scaled);
  return scaled->host->load_child(archive, "posterior", &scaled->posterior);
}

static const propense_parameter e_parameter = {.size = sizeof e_parameter,
                                               .name = "e",
                                               .help = "The propensity.",
                                               .type = PROPENSE_TYPE_NUMBER,
                                               .default_value = "0.5"};
static const propense_parameter posterior_parameter = {.size = sizeof posterior_parameter,
                                                       .name = "posterior",
                                                       .help = "The model of h.",
                                                       .type = PROPENSE_TYPE_CHILD,
                                                       .default_value = "{use: logistic, l2: 0}",
                                                       .child_kind = PROPENSE_KIND_POSTERIOR};
static const propense_parameter* const parameters[] = {&e_parameter, &posterior_parameter, NULL};
static const char* const capabilities[] = {PROPENSE_CAN_CLASS_POSTERIOR, NULL};

/* A host that took what lies past the component's `size` for a later member would call `abort`. */
static const struct {
  propense_component component;
  void (*beyond[2])(void);
} guarded = {{.size = sizeof(propense_component),
              .kind = PROPENSE_KIND_ESTIMATOR,
              .name = "first_abi",
              .summary = "A given propensity.",
              .capabilities = capabilities,
              .parameters = parameters,
              .create = create,
              .destroy = destroy,
              .fit = fit,
              .predict = predict,
              .state = state},
             {abort, abort}};

const propense_plugin* propense_entry(void) {
  static const propense_component* const components[] = {&guarded.component, NULL};
  static const propense_plugin plugin = {sizeof plugin, PROPENSE_ABI_VERSION, components};
  return &plugin;
}
