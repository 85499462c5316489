// A program that embeds release 1. Usage: client RELEASE_FOLDER; it writes to the working
// directory.
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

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

// With one binary column and no penalty, logistic regression gives each group its labeled share.
void use_memory(Session& session) {
  const std::vector<double> x{0, 0, 0, 0, 1, 1, 1, 1};
  const std::vector<double> s{1, 0, 0, 0, 1, 1, 1, 0};
  const propense_matrix view{sizeof view, PROPENSE_DENSE, 8, 1, x.data(), 1, 1, nullptr, nullptr};
  Pipeline pipeline = Pipeline::from_yaml("method: naive");
  pipeline.set("learner.model.l2", "0").set_text("report", "false");

  const Fit fitted = fit(session, pipeline, Table(view), Labels(s));
  expect(std::abs(fitted.scores().p_positive()[0] - 0.25) < 1e-6, "the first group's score");
  expect(mentions(fitted.summary(), "prevalence"), "the summary");
  fitted.model().save("model.propense");
  const Model model = Model::from_bytes(session, Model::load(session, "model.propense").bytes());
  const Scores scores = model.predict(Table(view));
  expect(std::abs(scores.p_hidden()[7] - 0.75) < 1e-6, "the second group's score");
  expect(std::abs(model.prevalence() - 0.5) < 1e-6, "the prevalence");

  const std::array<std::int32_t, 8> codes{0, 0, 0, 0, 1, 1, 1, 1};
  const std::array<std::string, 2> levels{"a", "b"};
  Table table(8);
  table.add_categories("group", codes, levels);
  const Fit by_group = fit(session, pipeline, table, Labels(s));
  expect(std::abs(by_group.scores().p_positive()[7] - 0.75) < 1e-4, "a category's score");

  session.cancel();
  expect(throws<Cancelled>([&] { fit(session, pipeline, table, Labels(s)); }), "cancellation");
  session.resume();
  expect(throws<InputError>([&] { Model::from_bytes(session, "junk"); }), "a refusal");
}

void use_files(const Session& session, const std::filesystem::path& release) {
  const auto summary =
      fit_file(session, Pipeline::from_file(release / "pipelines/joint.yaml"), "fit");
  expect(mentions(summary, "\"rows\": 90"), "fit_file");
  const auto scored =
      predict_file(session, "fit/model.propense",
                   Pipeline().set_text("data.file", (release / "new.csv").string()), "scores.csv");
  expect(mentions(scored, "\"rows\": 8"), "predict_file");
  const auto results =
      run_experiment(session, Pipeline::from_file(release / "experiment.yaml"), "runs");
  expect(mentions(results, "accuracy"), "run_experiment");

  const Pipeline training = Pipeline().set_text("data.file", (release / "train.csv").string());
  expect(mentions(inspect_file(session, training), "region"), "inspect_file");
  expect(mentions(evaluate_file(session, "fit", training), "auc"), "evaluate_file");
  audit_file(session, "fit", training, 5, "sheet.csv");
  expect(std::filesystem::exists("sheet.csv"), "audit_file");
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) return 2;
  Session session(2);
  session.on_progress([](std::string_view /*task*/, double /*fraction*/) {});
  expect(!version().empty(), "the version");
  expect(mentions(session.describe("pg"), "quantile"), "a description");
  use_memory(session);
  use_files(session, words[1]);
  return failures;
}
