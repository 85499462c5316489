// A program that uses what release 3 adds to the API. Usage: client RELEASE_FOLDER, with the
// release's plugin on PROPENSE_PLUGIN_PATH; it writes to the working directory.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

#include "propense/jobs.hpp"
#include "propense/screen.hpp"

using namespace propense;

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  ++failures;
}

void check(propense_status status) { expect(status == PROPENSE_OK, propense_error()); }

bool mentions(const std::string& text, const char* word) {
  return text.find(word) != std::string::npos;
}

// Rows above the middle are positive, and every other one of those is labeled.
struct Rows {
  static constexpr int count = 80;
  std::vector<double> x, y, s;
  std::vector<std::int64_t> id;

  explicit Rows(bool is_reversed = false) {
    for (int k = 0; k < count; ++k) {
      const int i = is_reversed ? count - 1 - k : k;
      x.push_back(std::sqrt(i));
      y.push_back(2 * i >= count ? 1 : 0);
      s.push_back(y.back() * (i % 2));
      id.push_back((std::int64_t{1} << 60) + i);
    }
  }

  Table table() const { return Table(count).add_numbers("x", x).add_integers("id", id); }
};

void use_review(const Session& session) {
  const Rows rows;
  const Pipeline own = Pipeline::from_yaml(
      "{data: {id: id}, method: joint, review: {corrector: mean_answer, chooser: first_row}}");
  const Fit waiting = fit(session, own, rows.table(), Labels(rows.s))
                          .draw(Pipeline::from_yaml("{rows: 30, goal: estimate, recall: 0.9}"));
  const auto drawn = waiting.drawn();
  expect(std::ranges::count(drawn, 0) == 1, "a chooser's certain row");
  std::vector<double> classes(drawn.size());
  std::ranges::transform(drawn, classes.begin(), [&](std::int64_t row) { return rows.y[row]; });
  const Fit answered = waiting.answer(drawn, classes);
  const Scores scores = answered.model().predict(rows.table(), 1);
  expect(scores.p_hidden()[0] == scores.p_hidden()[1], "a corrector's scores");
  expect(!waiting.scores(1).reasons(Rows::count - 2).empty(), "reasons");

  const auto corrected = answered.corrected();
  const double mean = std::accumulate(corrected.begin(), corrected.end(), 0.0) / Rows::count;
  expect(std::abs(mean - answered.model().prevalence()) < 1e-6, "the corrected classes");
  expect(mentions(answered.export_to("analysis.csv"), "corrected"), "export_to");

  const Rows reversed(true);
  const Fit later =
      fit(session, own, reversed.table(), Labels(reversed.s)).with_rounds(answered.rounds());
  expect(std::ranges::count(later.drawn(), Rows::count - 1) == 1, "answers follow their rows");
}

std::string ask(const propense_desk* desk, const char* name, const std::string& members) {
  const std::string request = R"({"reviewer": "A")" + members + "}";
  propense_result* result = nullptr;
  check(propense_desk_ask(desk, name, request.data(), request.size(), &result));
  std::string text = result != nullptr ? propense_result_text(result, nullptr) : "";
  propense_release(result);
  return text;
}

void use_c(const std::filesystem::path& release) {
  propense_session* session = nullptr;
  propense_settings* settings = nullptr;
  propense_study* study = nullptr;
  propense_desk* desk = nullptr;
  propense_result* found = nullptr;
  check(propense_session_new(1, nullptr, &session));
  check(propense_settings_new((release / "pipelines/joint.yaml").c_str(), nullptr, &settings));
  check(propense_study_fit(session, settings, nullptr, &study));
  check(propense_desk_of_study(study, "desk", nullptr, &desk));
  std::string next;
  while (failures == 0 && !mentions(next = ask(desk, "next", ""), R"("key")"))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (failures > 0) return;
  const std::size_t start = next.find(R"("key")");
  const std::string key = next.substr(start, next.find(',', start) - start);
  ask(desk, "answer", R"(, "verdict": "yes", )" + key);
  check(propense_desk_file(desk, "found", &found));
  expect(mentions(propense_result_text(found, nullptr), ",review,"), "a desk's answer");
  check(propense_desk_close(desk));
  for (void* handle : std::initializer_list<void*>{session, settings, study, desk, found})
    propense_release(handle);
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) return 2;
  const Session session(2);
  use_review(session);
  use_c(words[1]);

  Screen screen(session, "desk");
  expect(screen.address().starts_with("http://127.0.0.1:"), "a screen");
  screen.close();
  expect(mentions(export_folder(session, "desk", "desk.csv"), "answer"), "export_folder");
  return failures;
}
