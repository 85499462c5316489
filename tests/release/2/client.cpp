// A program that uses what release 2 adds to the API. Usage: client RELEASE_FOLDER, with the
// release's plugin and reader on PROPENSE_PLUGIN_PATH; it writes to the working directory.
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <vector>

#include "propense/conformance.hpp"
#include "propense/experiment.hpp"
#include "propense/jobs.hpp"
#include "propense/model.hpp"

using namespace propense;

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  ++failures;
}

bool mentions(const std::string& text, const char* word) {
  return text.find(word) != std::string::npos;
}

template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

// Rows above the middle are positive, and every other one of those is labeled.
struct Rows {
  static constexpr int count = 80;
  std::vector<double> x, y, s, pair, ones;
  Table table{count};

  Rows() {
    for (int i = 0; i < count; ++i) {
      x.push_back(std::sqrt(i));
      y.push_back(2 * i >= count ? 1 : 0);
      s.push_back(y.back() * (i % 2));
      pair.push_back(std::floor(i / 2.0));
      ones.push_back(1);
    }
    table.add_numbers("x", x);
  }
};

// A plugin that is part of the program. It only has to be found.
const propense_plugin& own_plugin() {
  static const propense_component idle = [] {
    propense_component component{};
    component.size = sizeof component;
    component.kind = PROPENSE_KIND_LABELER;
    component.name = "idle";
    component.summary = "Labels nothing.";
    component.create = [](auto*, auto*, void**) -> propense_status { return PROPENSE_OK; };
    component.destroy = [](void*) {};
    component.generate = [](void*, auto*, auto*) -> propense_status { return PROPENSE_FAILED; };
    return component;
  }();
  static const std::array<const propense_component*, 2> components{&idle, nullptr};
  static const propense_plugin plugin{sizeof plugin, PROPENSE_ABI_VERSION, components.data()};
  return plugin;
}

void use_studies(const Session& session, const Rows& rows) {
  const Pipeline own = Pipeline::from_yaml("{propensity: fold_check, report: false}");
  const Fit grouped = fit(session, own, rows.table, Labels(rows.s).set_groups(rows.pair));
  const Scores scores = grouped.model().predict(rows.table);
  expect(scores.p_positive()[0] == 0.5 && scores.propensity()[0] == 0.25, "folds by group");

  const Pipeline joint = Pipeline::from_yaml("method: joint");
  Labels survey(rows.s);
  survey.set_survey_weights(rows.ones).set_strata(rows.ones).set_clusters(rows.pair);
  expect(mentions(fit(session, joint, rows.table, survey).summary(), "share_se"), "a survey");
  const Fit known = fit(session, joint, rows.table, Labels(rows.s).set_known(rows.y));
  expect(std::abs(known.model().prevalence() - 0.5) < 0.01, "known classes");

  Table positives(20);
  positives.add_numbers("x", std::vector(rows.x.end() - 20, rows.x.end()));
  const Labels apart = Labels(std::vector(Rows::count, 0.0)).set_positives(positives);
  expect(fit(session, joint, rows.table, apart).scores().p_positive().size() == 100, "positives");
}

void use_review(const Session& session, const Rows& rows) {
  const Pipeline joint = Pipeline::from_yaml("method: joint");
  const Fit first = fit(session, joint, rows.table, Labels(rows.s));
  expect(mentions(first.report(), "<html"), "the report");
  expect(mentions(first.model().estimate(rows.table), "drift"), "an estimate");
  const Fit waiting = first.draw(10, "estimate", 1);
  std::vector<double> classes;
  for (const auto row : waiting.drawn()) classes.push_back(rows.y[row]);
  const Fit answered = waiting.answer(waiting.drawn(), classes);
  expect(mentions(answered.summary(), "\"checked\": 10"), "answers");

  const Fit again =
      restore(first.model(), joint, rows.table, Labels(rows.s)).with_rounds(answered.rounds());
  expect(again.model().prevalence() == answered.model().prevalence(), "a stored review");
  expect(throws<InputError>([&] { restore(first.model(), joint, rows.table, Labels(rows.y)); }),
         "other labels");

  const Cancellation cancellation;
  cancellation.cancel();
  const auto work = [&] { fit(session, joint, rows.table, Labels(rows.s)); };
  expect(throws<Cancelled>([&] { cancellation.watch(work); }), "cancelling one call");
}

void use_files(const Session& session, const std::filesystem::path& release) {
  fit_file(session, Pipeline::from_file(release / "pipelines/joint.yaml"), "fit");
  expect(mentions(review_folder(session, "fit", Pipeline().set("rows", "5")), "round-1.csv"),
         "review_folder");
  const Pipeline next = Pipeline().set_text("data.file", (release / "new.csv").string());
  expect(mentions(estimate_file(session, "fit", next), "training_prevalence"), "estimate_file");

  std::ofstream("t.txt") << "NA 1\n7 0\nNA 0\n7 0\n";
  const auto found =
      inspect_file(session, Pipeline::from_yaml("data: {file: t.txt, format: spaced, label: s}"));
  expect(mentions(found, "\"levels\": 2") && mentions(found, "as promised"), "a reader");
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) return 2;
  const Session session = Session(2).with_plugin(own_plugin());
  const Rows rows;
  expect(mentions(session.describe("idle"), "Labels nothing."), "with_plugin");
  use_studies(session, rows);
  use_review(session, rows);
  use_files(session, words[1]);

  std::vector<double> labels(Rows::count), propensity(Rows::count);
  simulate_table(session, Pipeline::from_yaml("labels: {use: constant, c: 0.5}"), rows.table,
                 rows.y, labels, propensity);
  expect(propensity.back() == 0.5 && labels.front() == 0, "simulate_table");
  expect(mentions(check_component(session, "constant"), "\"passed\": true"), "check_component");
  return failures;
}
