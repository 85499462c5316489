// The bound on recall, against closed forms and against reviews whose truth is known.
#include <cmath>
#include <limits>
#include <numeric>

#include "propense/random.hpp"
#include "review/road.hpp"
#include "support/catch.hpp"

using namespace propense;
using fitting::Draw;
using fitting::Standing;
using fitting::Verdict;

namespace {

// The labeled rows come first.
struct Table {
  Table(std::int64_t labeled, std::int64_t unlabeled) : labels(labeled, 1), next(labeled) {
    labels.resize(labeled + unlabeled, 0);
  }

  Draw& add_draw(double least_chance) {
    auto standing = std::make_shared<std::vector<Standing>>();
    for (const double label : labels)
      standing->push_back(label == 1 ? Standing::labeled : Standing::unlabeled);
    if (!draws.empty() && *draws.back().standing == *standing) {
      return draws.emplace_back(Draw{.is_in_order = true,
                                     .standing = draws.back().standing,
                                     .goal = "find",
                                     .least_chance = least_chance,
                                     .recall = 0.95});
    }
    return draws.emplace_back(Draw{.is_in_order = true,
                                   .standing = standing,
                                   .goal = "find",
                                   .least_chance = least_chance,
                                   .recall = 0.95});
  }
  // An even draw that happened to pick the next rows, of which the first are positive.
  Draw& draw_evenly(std::int64_t rows, std::int64_t finds = 0) {
    const double chance =
        static_cast<double>(rows) / static_cast<double>(std::ssize(labels) - next);
    Draw& draw = add_draw(chance);
    for (std::int64_t k = 0; k < rows; ++k)
      draw.picks.push_back({next++, chance, k < finds ? Verdict::yes : Verdict::no});
    return draw;
  }
  void append(std::int64_t rows) {
    labels.resize(labels.size() + rows, 0);
    for (Draw& draw : draws) {
      auto standing = std::make_shared<std::vector<Standing>>(*draw.standing);
      standing->resize(labels.size(), Standing::absent);
      draw.standing = standing;
    }
  }

  fitting::StudyDesign design() const { return {{.label = labels, .group = groups}, {}}; }
  double lower() const { return review::evidence_of(labels, design(), draws).lower_recall(); }

  std::vector<double> labels, groups{};
  std::int64_t next;
  fitting::Draws draws{};
};

struct Outcome {
  bool is_reached = false, has_held = true;
  double read = 0;
};

// Of 400 rows, 20 are labeled and the next 40 are hidden. The reviewer looks after every draw.
Outcome play(const std::vector<double>& score, bool takes_the_road, std::uint64_t seed) {
  Random random(seed);
  Table table(20, 380);
  const fitting::StudyDesign design = table.design();
  std::vector<review::Candidate> open;
  for (std::int64_t row = 20; row < 400; ++row) open.push_back({row, score[row]});
  Outcome outcome;
  for (double known = 20, lower = 0; !review::reaches(lower, 0.95);) {
    review::Order order{review::Goal::find, 5 + std::llround(30 * random.uniform())};
    review::Chooser chooser = [&](std::span<const review::Candidate> all, const review::Order&) {
      std::vector<double> weights;
      for (const auto& own : all) {
        const bool is_certain = takes_the_road || own.p_hidden > 0.9;
        weights.push_back(is_certain ? std::numeric_limits<double>::infinity() : own.p_hidden);
      }
      return weights;
    };
    auto candidates = open;
    if (takes_the_road)
      chooser =
          review::Road(table.labels, design, table.draws, 0.95).steer(candidates, order, chooser);
    Draw& draw = table.add_draw(0);
    for (const auto& [row, chance] :
         review::draw(candidates, order, chooser, derive_seed(seed, "round", table.draws.size()),
                      &draw.least_chance)) {
      draw.picks.push_back({row, chance, row < 60 ? Verdict::yes : Verdict::no});
      known += row < 60 ? 1 : 0;
      std::erase_if(open, [&, row = row](const auto& own) { return own.row == row; });
    }
    lower = review::evidence_of(table.labels, design, table.draws).lower_recall();
    outcome = {known >= 57, outcome.has_held && lower <= known / 60 + 1e-12,
               1 - static_cast<double>(open.size()) / 400};
  }
  return outcome;
}

}  // namespace

TEST_CASE("without finds, the stop comes when all of too many would hardly have been missed") {
  // With 41 known, 3 more fail 95%. Three rows are all missed with the chance 0.05 if 0.368 is
  // left.
  for (const std::int64_t first : {1, 300, 630}) {
    Table table(41, 1000);
    table.draw_evenly(first);
    table.draw_evenly(631 - first);
    CHECK(table.lower() < 0.95);
    table.draw_evenly(2);
    CHECK(table.lower() == Approx(41.0 / 43));
  }
  CHECK(Table(41, 1000).lower() == Approx(41.0 / 1041));
  CHECK(review::too_many_missed(37, 0.95) == 2);
  CHECK(review::too_many_missed(38, 0.95) == 3);
  CHECK(review::too_many_missed(500, 1) == 1);
}

TEST_CASE("a find by chance sets the stop back, and one by rank or by a label does not") {
  // Of four positives, some three are all missed with at most the chance 4 x^3: 0.05 at x = 0.232.
  Table by_chance(40, 1000);
  by_chance.draw_evenly(767, 1);
  CHECK(by_chance.lower() < 0.95);
  by_chance.draw_evenly(2);
  CHECK(by_chance.lower() == Approx(41.0 / 43));

  Table by_rank(40, 1001);
  by_rank.add_draw(1e-6).picks.push_back({by_rank.next++, 1, Verdict::yes});
  by_rank.draw_evenly(633);
  CHECK(by_rank.lower() == Approx(41.0 / 43));

  Table by_label(40, 1000);
  by_label.draw_evenly(633);
  by_label.labels.back() = 1;  // the draw missed it, so with two more it would have missed three
  CHECK(by_label.lower() == Approx(41.0 / 42));
  // The label overrules a no, which makes it a find by chance.
  by_label.labels[40] = 1;
  CHECK(by_label.lower() < 0.95);
}

TEST_CASE("rows after the last answer were dropped by chance, and rows passed over may be finds") {
  Table table(41, 1000);
  auto& picks = table.draw_evenly(900).picks;
  for (std::size_t k = 633; k < 900; ++k) picks[k].verdict = Verdict::blank;
  CHECK(table.lower() == Approx(41.0 / 43));
  picks[632].verdict = picks[631].verdict = Verdict::blank;
  CHECK(table.lower() < 0.95);
  picks[632].verdict = Verdict::no;
  CHECK(table.lower() < 0.95);
  picks[631].verdict = Verdict::no;
  CHECK(table.lower() == Approx(41.0 / 43));
  // A later draw cannot reach the 267 that are left on the sheet.
  table.draw_evenly(100);
  CHECK(table.lower() == Approx(41.0 / (41 + 267)));
  const fitting::StudyDesign design = table.design();
  CHECK_FALSE(review::Road(table.labels, design, table.draws, 0.95).rows_left());
}

TEST_CASE("rows that came later block the stop, and the road reads them if they are few") {
  Table table(41, 1000);
  table.draw_evenly(700);
  table.append(10);
  CHECK(table.lower() == Approx(41.0 / (41 + 310)));
  const fitting::StudyDesign design = table.design();
  CHECK(review::Road(table.labels, design, table.draws, 0.95).rows_left() == 10);
  Draw& draw = table.add_draw(1e-6);
  for (std::int64_t row = 1041; row < 1051; ++row) draw.picks.push_back({row, 1, Verdict::no});
  CHECK(table.lower() == Approx(41.0 / 43));
}

TEST_CASE("a case of several rows counts once") {
  Table table(82, 2000);
  for (std::int64_t row = 0; row < 2082; ++row) table.groups.push_back(std::floor(row / 2.0));
  Draw& draw = table.add_draw(0.633);
  for (std::int64_t k = 0; k < 633; ++k) draw.picks.push_back({83 + 2 * k, 0.633, Verdict::no});
  CHECK(table.lower() == Approx(41.0 / 43));
}

TEST_CASE("the bound holds at every look, whatever the ranking") {
  const std::string ranking = GENERATE("useless", "blind to four", "backwards");
  const bool takes_the_road = GENERATE(true, false);
  CAPTURE(ranking, takes_the_road);
  constexpr int runs = 400;
  int failed = 0;
  int missed = 0;
  double read = 0;
  for (int run = 0; run < runs; ++run) {
    Random random(derive_seed(run, "scores"));
    std::vector<double> score;
    for (int row = 0; row < 400; ++row) {
      score.push_back(0.1 + 0.8 * random.uniform());
      if (row < 60 && ranking != "useless")
        score[row] = ranking == "backwards" || row >= 56 ? 0.01 : 0.99;
    }
    const Outcome outcome = play(score, takes_the_road, run);
    failed += outcome.has_held ? 0 : 1;
    missed += outcome.is_reached ? 0 : 1;
    read += outcome.read / runs;
  }
  // A true rate of 5% passes 30 in 400 about once in a hundred seeds.
  CHECK(failed <= 30);
  CHECK(missed <= failed);
  if (ranking == "blind to four" && takes_the_road) {
    CHECK(missed >= 5);  // the bound is no more careful than it must be
    CHECK(read < 0.9);
  }
}
