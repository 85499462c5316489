#include <cmath>
#include <numeric>

#include "propense/armadillo.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

Column copied(std::span<const double> values) { return {values.begin(), values.end()}; }

Pipeline logistic_pg() {
  return Pipeline::from_yaml("{method: pg, propensity: {posterior: logistic}}");
}

// Every column as text, as a program that has read a file would hold it.
Table table_of(const TextColumns& columns, std::initializer_list<const char*> names) {
  Table table(std::ssize(columns.begin()->second));
  std::vector<std::int32_t> codes(table.rows());
  std::iota(codes.begin(), codes.end(), 0);
  for (const char* name : names) table.add_texts(name, codes, columns.at(name));
  return table;
}

struct Sample {
  arma::mat x;
  arma::vec s;

  Sample() {
    const auto drawn = simulate(
        300, 3, [](auto row) { return sigmoid(3 * row[0]); }, [](auto) { return 0.6; });
    x = arma::mat(drawn.x.values.data(), 3, 300).t();
    x.clean(0.5);
    s = drawn.s;
  }
};

}  // namespace

TEST_CASE("a table in memory gives the scores and the model of the command line") {
  const Scratch folder;
  folder.write("t.csv", patients_csv(400));
  folder.write("job.yaml",
               "data: {file: t.csv, label: diagnosed, id: id, truth: y}\n"
               "method: pg\npropensity: {posterior: logistic}\nreport: false\n");
  succeed(folder, "propense run job.yaml --out out");
  const auto columns = columns_of(folder.read("t.csv"));
  const auto expected = columns_of(folder.read("out/scores.csv"));

  const Session session;
  const Table table = table_of(columns, {"id", "age", "dose", "region", "diagnosed", "y"});
  const Fit fitted = fit(session, Pipeline::from_file(folder / "job.yaml"), table,
                         Labels(numbers_of(columns.at("diagnosed"))));
  const Scores scores = fitted.scores();
  CHECK(max_difference(copied(scores.p_positive()), numbers_of(expected.at("p_positive"))) < 1e-8);
  CHECK(max_difference(copied(scores.propensity()), numbers_of(expected.at("propensity"))) < 1e-8);
  CHECK_THAT(fitted.summary(), Contains("\"rows\": 400"));

  fitted.model().save(folder / "mine.propense");
  CHECK(succeed(folder, "propense predict mine.propense t.csv") ==
        succeed(folder, "propense predict out t.csv"));
  const Scores reordered = Model::load(session, folder / "out")
                               .predict(table_of(columns, {"region", "id", "dose", "age"}));
  CHECK(copied(reordered.p_hidden()) == copied(scores.p_hidden()));
  CHECK(reordered.warnings().empty());
}

TEST_CASE("a row is read by the model's types, whatever comes with it") {
  const auto columns = columns_of(patients_csv(200));
  const Model model = fit(Session(), logistic_pg(), table_of(columns, {"age", "dose", "region"}),
                          Labels(numbers_of(columns.at("diagnosed"))))
                          .model();
  const Scores all = model.predict(table_of(columns, {"age", "dose", "region"}));
  TextColumns lone;
  for (const auto& [name, cells] : columns) lone[name] = {cells[16]};
  REQUIRE(lone.at("dose")[0].empty());
  const Scores alone = model.predict(table_of(lone, {"age", "dose", "region"}));
  CHECK(alone.p_positive()[0] == Approx(all.p_positive()[16]).epsilon(1e-12));
  CHECK(alone.warnings().empty());

  lone["region"] = {"east"};
  CHECK_THAT(model.predict(table_of(lone, {"age", "dose", "region"})).warnings(), Contains("east"));
  CHECK_THROWS_WITH(model.predict(table_of(lone, {"age", "region"})), Contains("'dose'"));
}

TEST_CASE("dense and sparse Armadillo matrices give the same scores") {
  const Sample sample;
  const Session session;
  const auto scores = [&](const Table& table) {
    // Without a learner there are no folds, which go by the encoded values.
    const Pipeline pipeline = logistic_pg().set("learner", "none");
    const Model model = fit(session, pipeline, table, Labels(as_span(sample.s))).model();
    return copied(Model::from_bytes(session, model.bytes()).predict(table).p_positive());
  };
  const Column dense = scores(as_table(sample.x));
  CHECK(accuracy(dense, arma::conv_to<Column>::from(sample.x.col(0) > 0)) > 0.8);
  CHECK(max_difference(dense, scores(as_table(arma::sp_mat(sample.x)))) < 1e-3);
  const Table temporary = as_table(sample.x.cols(0, 2));
  CHECK(scores(temporary) == dense);
}

TEST_CASE("a weight counts as so many rows, in the encoding too") {
  Sample sample;
  arma::vec weight(300);
  for (arma::uword row = 0; row < 300; ++row) weight[row] = row % 3;
  const arma::uvec copies = arma::join_cols(arma::find(weight > 0), arma::find(weight > 1));
  const bool is_sparse = GENERATE(false, true);
  sample.x(0, 0) = 1e3;
  if (!is_sparse) sample.x.col(1).head(40).fill(arma::datum::nan);
  const auto table = [&](const arma::mat& x) {
    return is_sparse ? as_table(arma::sp_mat(x)) : as_table(arma::mat(x));
  };

  const Session session;
  const auto naive = Pipeline::from_yaml("method: naive");
  const Fit weighted =
      fit(session, naive, table(sample.x), Labels(as_span(sample.s)).set_weights(as_span(weight)));
  const Model repeated =
      fit(session, naive, table(sample.x.rows(copies)), Labels(as_span(sample.s.elem(copies))))
          .model();
  CHECK(max_difference(copied(weighted.scores().p_positive()),
                       copied(repeated.predict(table(sample.x)).p_positive())) < 1e-7);
  CHECK(weighted.model().prevalence() == Approx(repeated.prevalence()));
}

TEST_CASE("copies of a table do not share changes") {
  const Sample sample;
  Table narrow(300);
  narrow.add_numbers("a", as_span(sample.x.col(0)));
  Table wide = narrow;
  wide.add_numbers("b", as_span(sample.x.col(1)));
  const Labels labels(as_span(sample.s));
  CHECK_THAT(fit(Session(), logistic_pg(), narrow, labels).model().describe(),
             Contains("\"width\": 1"));
  CHECK_THAT(fit(Session(), logistic_pg(), wide, labels).model().describe(),
             Contains("\"width\": 2"));
}

TEST_CASE("scores in memory have the reasons of the command line") {
  const Scratch folder;
  folder.write("t.csv", patients_csv(300));
  const auto columns = columns_of(folder.read("t.csv"));
  const Table table = table_of(columns, {"age", "dose", "region"});
  const Fit fitted =
      fit(Session(), logistic_pg(), table, Labels(numbers_of(columns.at("diagnosed"))));
  fitted.model().save(folder / "m.propense");
  const std::string written = succeed(folder, "propense predict m.propense t.csv --reasons 2");
  const Scores scores = fitted.model().predict(table, 2);
  const auto likeliest = std::ranges::max_element(scores.p_hidden()) - scores.p_hidden().begin();
  REQUIRE(!scores.reasons(likeliest).empty());
  CHECK(scores.reasons(likeliest) == fitted.scores(2).reasons(likeliest));
  CHECK(columns_of(written).at("reason_1")[likeliest] == scores.reasons(likeliest)[0]);
  CHECK(fitted.model().predict(table).reasons(likeliest).empty());
}

TEST_CASE("a review outlives its matrix, and follows its rows to a table in another order") {
  const Sample sample;
  const Session session;
  const Pipeline joint = Pipeline::from_yaml("{method: joint, report: false}");
  arma::mat x = sample.x + arma::linspace(0, 0.01, 300) * arma::ones(1, 3);
  const arma::mat reversed = arma::flipud(x);
  const Fit first = fit(session, joint, as_table(x), Labels(as_span(sample.s)));
  x.zeros();
  const Fit waiting = first.draw(30, "estimate");
  Column classes;
  for (const auto row : waiting.drawn()) classes.push_back(sample.x(row, 0) > 0 ? 1 : 0);
  const std::string rounds = waiting.answer(waiting.drawn(), classes).rounds();
  CHECK(first.drawn().empty());

  const arma::vec s = arma::flipud(sample.s);
  const Scores moved =
      fit(session, joint, as_table(reversed), Labels(as_span(s))).with_rounds(rounds).scores();
  Column found;
  for (const auto row : waiting.drawn()) found.push_back(moved.p_hidden()[299 - row]);
  CHECK(found == classes);
}

TEST_CASE("bad input in memory names its place") {
  const Sample sample;
  Session session;
  const Table table = as_table(sample.x);
  Labels labels(as_span(sample.s));
  const auto fit_to = [&](const Labels& given) { fit(session, logistic_pg(), table, given); };
  Column odd(300, 1);
  odd[2] = -2;
  CHECK_THROWS_WITH(fit_to(Labels(odd)), Contains("row 3") && Contains("'(label)'"));
  CHECK_THROWS_WITH(fit_to(Labels(labels).set_weights(odd)), Contains("row 3: weights"));
  CHECK_THROWS_WITH(fit_to(Labels(labels).set_verified(Column{1})),
                    Contains("'(verified)' has 1 value, and the table 300 rows"));
  CHECK_THROWS_WITH(fit_to(Labels(Column{0, 1})), Contains("2 values, and the table 300 rows"));
  CHECK_THROWS_WITH(fit(session, logistic_pg(), table, Labels(Column(300))),
                    Contains("none of the 300"));
  CHECK_THROWS_WITH(Table(2).add_numbers("a", Column{1}), Contains("'a' has 1 value"));
  CHECK_THROWS_AS(Table(propense_matrix{}), InputError);
  CHECK_THROWS_AS(Model::from_bytes(session, "PROPENSE"), InputError);
  CHECK_THROWS_WITH(
      fit(session, logistic_pg(), table, labels).model().predict(as_table(sample.x.cols(0, 1))),
      Contains("2 columns"));

  session.cancel();
  CHECK_THROWS_AS(fit(session, logistic_pg(), table, labels), Cancelled);
}
