#include "tables/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoding/matching.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

Assignment libsvm_roles(const DataSpec& spec, const Encoder* encoder) {
  const std::string source = spec.source_name();
  const bool both = !spec.label.empty() && !spec.truth.empty();
  if (encoder != nullptr && !encoder->sources().empty()) {
    fail_in(source,
            "this is a LIBSVM file, and the model was fitted on a table with named columns");
  }
  if (encoder == nullptr) {
    const auto needs_a_column = [&](const Role& role) {
      return role.cells != Cells::label && role.cells != Cells::truth &&
             !(spec.*role.column).empty();
    };
    const auto other = std::ranges::find_if(roles, needs_a_column);
    if (!spec.id.empty() || other != roles.end() ||
        (both && folded(spec.label) != folded(spec.truth))) {
      fail_in(
          source,
          fmt::format(
              "a LIBSVM file has just one column beside its features, the leading number: name it "
              "in {} or in {}, and leave out {} and {}",
              runtime::setting("data.label"), runtime::setting("data.truth"),
              runtime::setting("data.id"),
              other != roles.end() ? other->setting() : runtime::setting("data.verified")));
    }
    if (!spec.categorical.empty() || !spec.text.empty() || !spec.missing.empty()) {
      fail_in(source, fmt::format("a LIBSVM file holds only numbers: leave out {}, {} and {}",
                                  runtime::setting("data.categorical"),
                                  runtime::setting("data.text"), runtime::setting("data.missing")));
    }
  }
  Assignment assigned;
  assigned.fields = {{.keep = Field::Keep::words, .column = 0}};
  assigned.kept = 1;
  if (!spec.truth.empty()) assigned.by_role["truth"] = 0;
  if (!spec.label.empty() && (!both || folded(spec.label) == folded(spec.truth)))
    assigned.by_role["label"] = 0;
  return assigned;
}

bool may_share_a_column(Cells one, Cells other) {
  return (is_yes_or_no(one) && is_yes_or_no(other)) ||
         (one == Cells::name && other == Cells::name) ||
         (one == Cells::amount && other == Cells::amount);
}

std::vector<std::string> looking_missing(std::vector<std::string> levels) {
  std::erase_if(levels, [](const std::string& level) { return !means_missing(folded(level)); });
  return levels;
}

class RoleFinder {
 public:
  RoleFinder(const Layout& layout, const DataSpec& spec)
      : layout_(layout), spec_(spec), index_(layout.names, spec.source_name()) {
    assigned_.fields.resize(layout_.names.size());
  }

  Assignment for_training() && {
    find_special_columns(true);
    if (layout_.sparse) return std::move(*this).beside_sparse_matrix();
    for (const auto& [key, list] : column_lists) {
      for (const auto& name : spec_.*list)
        require(name, "for " + runtime::setting(std::string("data.") + key));
    }
    std::vector<bool> ignored(layout_.names.size());
    for (const auto& name : spec_.ignore) {
      ignored[*index_.find(name)] = true;
      if (!lists(layout_.repeated_names, name)) continue;
      for (int copy = 2; const auto j = index_.find(fmt::format("{}_{}", name, copy)); ++copy)
        ignored[*j] = true;
    }
    for (std::int64_t j = 0; j < std::ssize(layout_.names); ++j) {
      const bool has_role =
          assigned_.fields[j].is_id || (assigned_.fields[j].column >= 0 && !amounts_.contains(j));
      const bool is_shown = lists(spec_.show, layout_.names[j]);
      if (ignored[j] && !is_shown) assigned_.ignored.push_back(layout_.names[j]);
      if (ignored[j] || is_shown || has_role || j >= layout_.feature_fields.value_or(j + 1)) {
        if (lists(spec_.by, layout_.names[j])) add_for_groups(j, has_role);
        continue;
      }
      index_.find(layout_.names[j]);  // refuses a name that is there twice
      Assignment::Feature feature{j, expectation_for(layout_.names[j], spec_)};
      feature.declared = feature.expected.kind || feature.expected.quantity ||
                         layout_.by_position || lists(spec_.keep, layout_.names[j]);
      add(std::move(feature));
    }
    return std::move(assigned_);
  }

  Assignment for_scoring(const Encoder& encoder) && {
    find_special_columns(false);
    if (layout_.sparse) return std::move(assigned_);
    const auto names = encoder.source_names();
    if (layout_.by_position && !names.empty())
      expect_width(*layout_.feature_fields, encoder.table_width());
    // A model that was fitted on a matrix without names knows its columns by their numbers.
    const bool in_order = layout_.by_position && (encoder.is_named() || encoder.sparse_source());
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto j = in_order ? static_cast<std::int64_t>(k)
                              : require(names[k], "that the model was fitted on");
      if (assigned_.fields[j].column >= 0 && !amounts_.contains(j)) {
        fail(fmt::format("column {} is a feature of the model, and cannot have a second role",
                         in_quotes(names[k])));
      }
      Expectation expected{
          .name = names[k], .kind = ColumnKind::number, .date_order = spec_.dialect.date_order};
      if (!encoder.sparse_source()) {
        const Encoder::Source& source = encoder.sources()[k];
        expected.kind = source.kind;
        expected.usual_order = source.date_order;
        if (is_frame() && expected.date_order == DateOrder::guess)
          expected.date_order = expected.usual_order;
        expected.holds_days = is_frame() && expected.kind == ColumnKind::date;
        expected.words =
            source.levels.empty() ? Expectation::Words::few : Expectation::Words::taken;
        expected.is_exact = true;  // the model's levels say which spellings are one
        expected.is_text = source.is_text;
        if (!expected.is_text) expected.levels = looking_missing(source.levels);
      }
      const bool category = expected.kind == ColumnKind::category;
      if (lists(category ? spec_.numeric : spec_.categorical, names[k]) ||
          (!expected.is_text && lists(spec_.text, names[k]))) {
        fail(fmt::format("the model took column {} as a {}; only a new fit can change that",
                         in_quotes(names[k]), name_of(*expected.kind)));
      }
      add_as_expected({j, std::move(expected), true});
    }
    return std::move(assigned_);
  }

 private:
  bool is_frame() const { return layout_.format == Format::frame; }

  Assignment beside_sparse_matrix() && {
    if (!spec_.categorical.empty() || !spec_.text.empty())
      fail("a sparse matrix cannot have categorical columns, or text");
    for (const auto& name : spec_.by) {
      if (const auto j = index_.find(name)) add_for_groups(*j, true);
    }
    return std::move(assigned_);
  }

  [[noreturn]] void fail(std::string_view problem) const { fail_in(spec_.source_name(), problem); }

  // A name that is missing is as often a misread header as a typo.
  std::int64_t require(const std::string& name, std::string_view purpose) const {
    if (const auto found = index_.find(name)) return *found;
    const auto& names = layout_.names;
    std::string hint = runtime::suggestion(name, names);
    if (!layout_.other_sheets.empty()) {
      hint += fmt::format(" (this is the sheet {}; {} chooses another, such as {})",
                          in_quotes(layout_.sheet), runtime::setting(spec_.sheet_key()),
                          in_quotes(layout_.other_sheets[0]));
    } else if (names.size() == 1 && layout_.reader.empty() && !layout_.declares_columns) {
      hint += " (the header has one column only: is " + runtime::setting("data.delimiter") +
              " needed?)";
    } else if (!layout_.declares_columns && std::ranges::any_of(names, is_any_number)) {
      hint += " (if the file has no header, give " + runtime::setting("data.header", "false") +
              ": columns are then column1, column2, ...)";
    }
    fail(fmt::format("no column {} {}{}", in_quotes(name), purpose, hint));
  }

  void keep(std::int64_t j, Field::Keep what) {
    Field& field = assigned_.fields[j];
    if (field.column < 0) field.column = assigned_.kept++;
    field.keep = what;
  }

  // What the source declares holds, unless the user says otherwise.
  void add(Assignment::Feature feature) {
    Expectation& expected = feature.expected;
    const auto& [kind, levels, is_text, role, is_unnamed] = layout_.columns[feature.field];
    if (!expected.kind && (!expected.quantity || kind == ColumnKind::date)) expected.kind = kind;
    const auto* earlier = spec_.earlier ? spec_.earlier->source_named(expected.name) : nullptr;
    expected.is_stored_text = is_text && !expected.quantity &&
                              (earlier == nullptr || earlier->kind != ColumnKind::number);
    expected.levels = looking_missing(levels);
    std::erase(expected.levels, "?");  // which is how ARFF writes a missing cell
    if (!layout_.sheet.empty() && !expected.is_text) {
      expected.may_hold_na = earlier == nullptr;
      if (earlier != nullptr) expected.levels = looking_missing(earlier->levels);
    }
    expected.is_exact = expected.is_as_declared = is_frame() && kind == ColumnKind::category;
    expected.holds_days = is_frame() && expected.kind == ColumnKind::date;
    add_as_expected(std::move(feature));
  }

  void add_as_expected(Assignment::Feature feature) {
    const bool words =
        feature.expected.kind == ColumnKind::category || feature.expected.is_stored_text;
    keep(feature.field, words ? Field::Keep::words : Field::Keep::numbers_and_words);
    assigned_.features.push_back(std::move(feature));
  }

  void add_for_groups(std::int64_t j, bool has_role) {
    Expectation expected = expectation_for(layout_.names[j], spec_);
    if (assigned_.fields[j].keep == Field::Keep::words) expected.kind = ColumnKind::category;
    add({j, std::move(expected), has_role, true});
  }

  std::vector<std::string> label_columns() const {
    const auto pieces = split_at_commas(spec_.label);
    const auto has = [&](const std::string& name) { return index_.find(name).has_value(); };
    const bool is_one = spec_.label.empty() || has(spec_.label) || !has(pieces[0]);
    return is_one ? std::vector{spec_.label} : pieces;
  }

  void find_special_columns(bool is_training) {
    const auto find = [&](const std::string& name, const std::string& role) {
      if (name.empty()) return std::optional<std::int64_t>();
      if (lists(layout_.repeated_names, name)) {
        fail(
            fmt::format("several columns are named {}, which is given for {}; rename one, or "
                        "give {} for the second",
                        in_quotes(name), runtime::setting("data." + role), in_quotes(name + "_2")));
      }
      if (const auto found = index_.find(name);
          found || !(is_training || lists(spec_.required_roles, role)))
        return found;
      return std::optional(require(name, "for " + runtime::setting("data." + role)));
    };
    std::map<std::int64_t, Cells> taken;
    const auto take = [&](std::int64_t field, Cells cells) {
      const auto [earlier, is_first] = taken.emplace(field, cells);
      if (!is_first && !may_share_a_column(earlier->second, cells))
        fail(fmt::format("column {} is given two roles", in_quotes(layout_.names[field])));
    };
    const auto labels = label_columns();
    for (const auto& name : std::span(labels).subspan(1)) {
      const auto field = find(name, "label");
      if (!field) continue;
      take(*field, Cells::label);
      keep(assigned_.more_labels.emplace_back(*field), Field::Keep::words);
    }
    for (const Role& role : roles) {
      auto field = find(role.cells == Cells::label ? labels[0] : spec_.*role.column, role.key);
      // A sheet of checks has this column under the name of its role.
      if (role.cells == Cells::probability && (spec_.*role.column).empty() &&
          assigned_.by_role.contains("verified")) {
        field = index_.find(role.key);
      }
      if (!field) continue;
      take(*field, role.cells);
      if (role.cells == Cells::amount) amounts_.insert(*field);
      keep(assigned_.by_role[role.key] = *field,
           role.cells <= Cells::name ? Field::Keep::words : Field::Keep::numbers_and_words);
    }
    assigned_.id = find(spec_.id, "id");
    if (!assigned_.id) return;
    take(*assigned_.id, Cells::name);
    assigned_.fields[*assigned_.id].is_id = true;
  }

  const Layout& layout_;
  const DataSpec& spec_;
  NameIndex index_;
  Assignment assigned_;
  std::set<std::int64_t> amounts_;  // fields with a role that may be features too
};

}  // namespace

Assignment assign_roles(const Layout& layout, const DataSpec& spec, const Encoder* encoder) {
  if (layout.format == Format::libsvm) return libsvm_roles(spec, encoder);
  RoleFinder finder(layout, spec);
  return encoder == nullptr ? std::move(finder).for_training()
                            : std::move(finder).for_scoring(*encoder);
}

}  // namespace propense::tables
