#include "table/roles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "table/cells/words.hpp"

namespace propense::table {
namespace {

using runtime::in_quotes;

Roles libsvm_roles(const DataSpec& spec, const Encoder* encoder) {
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format("{}: {}", spec.source_name(), problem));
  };
  const bool both = !spec.label.empty() && !spec.truth.empty();
  if (encoder != nullptr && !encoder->sparse_source()) {
    refuse("this is a LIBSVM file, and the model was fitted on a table with named columns");
  }
  if (encoder == nullptr) {
    if (!spec.id.empty() || !spec.verified.empty() ||
        (both && folded(spec.label) != folded(spec.truth))) {
      refuse(
          "a LIBSVM file has just one column beside its features, the leading number: name it "
          "in --label or in --truth, and leave out --id and --verified");
    }
    if (!spec.categorical.empty() || !spec.missing.empty()) {
      refuse("a LIBSVM file holds only numbers: leave out --categorical and --missing");
    }
  }
  Roles roles;
  roles.names = {!spec.truth.empty() ? spec.truth : !spec.label.empty() ? spec.label : "label"};
  roles.fields = {{.keep = Field::Keep::words, .column = 0}};
  roles.kept = 1;
  if (!spec.truth.empty()) roles.truth = 0;
  if (!spec.label.empty() && (!both || folded(spec.label) == folded(spec.truth))) roles.label = 0;
  return roles;
}

class RoleFinder {
 public:
  RoleFinder(const TableFile& file, const DataSpec& spec)
      : file_(file), spec_(spec), index_(file.layout().names, spec.source_name()) {
    roles_.names = file.layout().names;
    roles_.fields.resize(roles_.names.size());
  }

  Roles for_training() && {
    find_special_columns(true);
    std::vector<bool> ignored(roles_.names.size());
    for (const auto& name : spec_.ignore) ignored[require(name, "for --ignore")] = true;
    for (const auto& name : spec_.numeric) require(name, "for --numeric");
    for (const auto& name : spec_.categorical) require(name, "for --categorical");
    for (const auto& name : spec_.class_features) require(name, "for --class-features");
    for (const auto& name : spec_.propensity_features) require(name, "for --propensity-features");
    for (std::int64_t j = 0; j < std::ssize(roles_.names); ++j) {
      if (ignored[j] || roles_.fields[j].is_id || roles_.fields[j].column >= 0) continue;
      index_.find(roles_.names[j]);  // refuses a name that is there twice
      Roles::Feature feature{j, expectation_for(roles_.names[j], spec_)};
      feature.declared = feature.expected.kind || feature.expected.quantity;
      if (file_.arff() && !feature.declared) {
        const auto type = file_.arff()->type(j);
        if (type == ArffSchema::Type::numeric) feature.expected.kind = ColumnKind::number;
        if (type == ArffSchema::Type::nominal) feature.expected.kind = ColumnKind::category;
      }
      add(std::move(feature));
    }
    return std::move(roles_);
  }

  Roles for_scoring(const Encoder& encoder) && {
    find_special_columns(false);
    const auto names = encoder.source_names();
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto j = require(names[k], "that the model was fitted on");
      if (roles_.fields[j].column >= 0) {
        fail(fmt::format("column {} is a feature of the model, and cannot have a second role",
                         in_quotes(names[k])));
      }
      Expectation expected{
          .name = names[k], .kind = ColumnKind::number, .date_order = spec_.dialect.date_order};
      if (!encoder.sparse_source()) {
        expected.kind = encoder.sources()[k].kind;
        expected.usual_order = encoder.sources()[k].date_order;
      }
      const bool category = expected.kind == ColumnKind::category;
      if (lists(category ? spec_.numeric : spec_.categorical, names[k])) {
        fail(fmt::format("the model took column {} as a {}; only a new fit can change that",
                         in_quotes(names[k]), name_of(*expected.kind)));
      }
      add({j, std::move(expected), true});
    }
    return std::move(roles_);
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", spec_.source_name(), problem));
  }

  // A name that is missing is as often a misread header as a typo.
  std::int64_t require(const std::string& name, std::string_view purpose) const {
    if (const auto found = index_.find(name)) return *found;
    const auto& names = roles_.names;
    const auto is_number = [](const auto& cell) {
      return parse_number(cell, DecimalMark::point).has_value();
    };
    std::string hint = runtime::suggestion(name, names);
    if (names.size() == 1) {
      hint += " (the header has one column only: is --delimiter needed?)";
    } else if (std::ranges::any_of(names, is_number)) {
      hint +=
          " (if the file has no header, give --no-header: columns are then column1, column2, ...)";
    }
    fail(fmt::format("no column {} {}{}", in_quotes(name), purpose, hint));
  }

  void keep(std::int64_t j, Field::Keep what) {
    Field& field = roles_.fields[j];
    if (field.column < 0) field.column = roles_.kept++;
    field.keep = what;
  }

  void add(Roles::Feature feature) {
    const bool words = feature.expected.kind == ColumnKind::category;
    keep(feature.field, words ? Field::Keep::words : Field::Keep::numbers_and_words);
    roles_.features.push_back(std::move(feature));
  }

  void find_special_columns(bool is_training) {
    const auto find = [&](const std::string& name, const std::string& role) {
      if (name.empty()) return std::optional<std::int64_t>();
      const bool required = is_training || lists(spec_.required_roles, role);
      const bool has_flag = role != "verified_probability";
      return required ? require(name, (has_flag ? "for --" : "for ") + role) : index_.find(name);
    };
    roles_.label = find(spec_.label, "label");
    roles_.id = find(spec_.id, "id");
    roles_.truth = find(spec_.truth, "truth");
    roles_.verified = find(spec_.verified, "verified");
    roles_.verified_probability = find(spec_.verified_probability, "verified_probability");
    if (spec_.verified_probability.empty() && roles_.verified) {
      roles_.verified_probability = index_.find("verified_probability");
    }
    for (const auto& answer : {roles_.label, roles_.truth, roles_.verified}) {
      if (!answer) continue;
      if (answer == roles_.id || answer == roles_.verified_probability) {
        fail(fmt::format("column {} is given two roles", in_quotes(roles_.names[*answer])));
      }
      keep(*answer, Field::Keep::words);
    }
    if (roles_.id) roles_.fields[*roles_.id].is_id = true;
    if (roles_.verified_probability)
      keep(*roles_.verified_probability, Field::Keep::numbers_and_words);
  }

  const TableFile& file_;
  const DataSpec& spec_;
  NameIndex index_;
  Roles roles_;
};

}  // namespace

Roles assign_roles(const TableFile& file, const DataSpec& spec, const Encoder* encoder) {
  if (file.layout().format == Format::libsvm) return libsvm_roles(spec, encoder);
  RoleFinder finder(file, spec);
  return encoder == nullptr ? std::move(finder).for_training()
                            : std::move(finder).for_scoring(*encoder);
}

}  // namespace propense::table
