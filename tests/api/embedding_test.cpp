// Components that are part of the program, and what else only a program can ask for.
#include <nlohmann/json.hpp>

#include "propense/armadillo.hpp"
#include "propense/conformance.hpp"
#include "propense/plugin.hpp"
#include "support/catch.hpp"

using namespace propense;
using Catch::Contains;

namespace {

class Half : public PropensityEstimator {
  void declare(Declaration& about) override {
    about.name("half", "A propensity of one half.");
    about.assumption("Half of the positives are labeled.");
  }
  void fit(const FitInput& /*data*/) override {}
  arma::vec propensity(const Features& x) const override { return arma::ones(x.rows()) / 2; }
  void state(Archive& /*archive*/) override {}
};

}  // namespace

PROPENSE_PLUGIN(Half)

TEST_CASE("a program's own component is checked, fitted and loaded in its session alone") {
  Session installed(2);
  const Session ours = installed.with_plugin(*propense_entry());
  CHECK(nlohmann::json::parse(check_component(ours, "half"))["passed"] == true);
  CHECK_THROWS_WITH(check_component(installed, "half"), Contains("no installed plugin"));

  const arma::mat x = arma::linspace(-1, 1, 1000);
  const arma::vec y = arma::conv_to<arma::vec>::from(x > 0.2);
  std::vector<double> s(x.n_rows);
  std::vector<double> e(x.n_rows);
  const auto generator = Pipeline::from_yaml("labels: {use: constant, c: 0.5}");
  simulate_table(ours, generator, as_table(x), as_span(y), s, e);
  CHECK(std::ranges::count(e, 0.5) == 1000);
  CHECK_THROWS_WITH(simulate_table(ours, generator, as_table(x), as_span(y), s, {}),
                    Contains("each of 1000 rows"));

  const auto pipeline =
      Pipeline::from_yaml("{propensity: half, learner: weighted_risk, report: false}");
  const Fit fitted = fit(ours, pipeline, as_table(x), Labels(s));
  const std::string bytes = fitted.model().bytes();
  CHECK(Model::from_bytes(ours, bytes).prevalence() == Approx(0.4).margin(0.05));
  CHECK_THROWS_WITH(Model::from_bytes(installed, bytes), Contains("provides 'half'"));
  CHECK_THROWS_WITH(fitted.report(), Contains("report: false"));

  installed.cancel();
  CHECK_THROWS_AS(fit(ours, pipeline, as_table(x), Labels(s)), Cancelled);
}

TEST_CASE("a program's plugin is refused as a library's is") {
  propense_plugin newer = *propense_entry();
  ++newer.abi_version;
  CHECK_THROWS_WITH(Session(1).with_plugin(newer), Contains("built for plugin ABI"));
}
