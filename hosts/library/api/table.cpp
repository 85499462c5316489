#include "api/table.hpp"

#include <fmt/format.h>

#include "runtime/text.hpp"
#include "tables/cells/labels.hpp"
#include "tables/cells/words.hpp"

using namespace propense;

namespace {

using tables::Frame;

template <class Value>
std::span<const Value> cells_at(const Value* first, std::int64_t count) {
  return {count > 0 ? &api::given(first) : first, static_cast<std::size_t>(count)};
}

Frame::Column copy_of(const propense_column& given) {
  if (given.type < PROPENSE_NUMBERS || given.type > PROPENSE_TEXTS || given.text_count < 0)
    throw InputError(fmt::format("column {} has no known type", runtime::in_quotes(given.name)));
  Frame::Column column{given.name, static_cast<Frame::Column::Type>(given.type)};
  if (given.type < PROPENSE_INTEGERS) {
    const auto numbers = cells_at(given.numbers, given.rows);
    column.numbers.assign(numbers.begin(), numbers.end());
  } else if (given.type == PROPENSE_INTEGERS) {
    const auto integers = cells_at(given.integers, given.rows);
    column.integers.assign(integers.begin(), integers.end());
    for (std::int64_t row = 0; given.is_missing != nullptr && row < given.rows; ++row) {
      if (given.is_missing[row] != 0) column.integers[row].reset();
    }
  } else {
    const auto codes = cells_at(given.codes, given.rows);
    column.codes.assign(codes.begin(), codes.end());
    for (const char* text : cells_at(given.texts, given.text_count)) {
      column.texts.push_back(given.text_sizes == nullptr
                                 ? api::text_of(text)
                                 : std::string(text, given.text_sizes[column.texts.size()]));
    }
  }
  return column;
}

Frame borrowing_nothing(Frame frame) {
  if (!frame.matrix || frame.owner) return frame;
  const auto values = std::make_shared<const runtime::Matrix>(
      runtime::select_rows(*frame.matrix, runtime::all_rows(frame.rows)));
  frame.matrix = values->view();
  frame.owner = values;
  return frame;
}

}  // namespace

tables::Frames api::frames_of(const propense_table& table) {
  return table.parts ? table.parts : tables::only(table.frame);
}

std::vector<std::string> api::read_from(tables::DataSpec& spec, const propense_table& table,
                                        Notices& notices) {
  spec.file = "the table";
  spec.frames = frames_of(table);
  const auto first = spec.frames(0);
  if (!first) throw InputError("the table has no rows");
  std::vector<std::string> names = first->matrix_names;
  for (const auto& column : first->columns) names.push_back(column->name);

  // A pipeline that was written for a file names columns which a program gives apart, or not at
  // all.
  const auto give_up = [&](std::string& column) {
    if (!column.empty() && tables::lists(names, column)) spec.ignore.push_back(column);
    column.clear();
  };
  std::vector<std::string> keys;
  const auto adopt = [&](std::string& column, const char* key) {
    const std::string own = tables::in_brackets(key);
    if (std::ranges::count(names, own) == 0) return;
    if (column != own) give_up(column);
    column = own;
    keys.emplace_back(key);
  };
  adopt(spec.id, "id");
  for (const tables::Role& role : tables::roles) adopt(spec.*role.column, role.key);
  if (!spec.id.empty() && !tables::lists(names, spec.id) &&
      !tables::lists(spec.required_roles, "id"))
    spec.id.clear();
  if (spec.label == "(label)" && spec.truth != "(truth)" &&
      !tables::lists(spec.required_roles, "truth")) {
    if (!spec.truth.empty() && !tables::lists(names, spec.truth))
      notices.push_back({"truth_is_absent", {}, spec.truth});
    give_up(spec.truth);
  }
  if (!spec.positive.empty() && (spec.label == "(label)" || spec.truth == "(truth)")) {
    notices.push_back({"positive_is_for_files", {}});
    spec.positive.clear();
    spec.may_split_positive = false;
    if (spec.label != "(label)") give_up(spec.label);
    if (spec.truth != "(truth)") give_up(spec.truth);
  }
  return keys;
}

tables::DataSpec api::located(const propense_settings& settings, const propense_table* table,
                              Notices& notices, const tables::DataSpec& base) {
  const runtime::Config* data = settings.config.find("data");
  const runtime::Config* file = data != nullptr ? data->find("file") : nullptr;
  if (file == nullptr && table == nullptr)
    settings.config.fail("data.file", "expected the table to read");
  tables::DataSpec spec = base;
  if (data != nullptr && !data->is_null()) {
    spec = tables::DataSpec::from_config(overlaid(base.to_config(), *data), "data");
    for (const auto& change : data->items) spec.required_roles.push_back(change.key);
  }
  if (table == nullptr) {
    spec.file = fitting::locate_data(file->as_text("data.file"), *file, settings.file);
  } else {
    std::ranges::move(read_from(spec, *table, notices), std::back_inserter(spec.required_roles));
  }
  return spec;
}

propense_status propense_table_new(int64_t rows, propense_table** table) {
  return api::make(table, [&](propense_table& made) {
    if (rows < 0) throw InputError(fmt::format("a table cannot have {} rows", rows));
    made.frame.rows = rows;
  });
}

propense_status propense_table_of_matrix(const propense_matrix* matrix, const char* const* names,
                                         propense_table** table) {
  return api::make(table, [&](propense_table& made) {
    if (api::given(matrix).size < offsetof(propense_matrix, row_starts))
      throw InputError("the matrix's `size` must be sizeof(propense_matrix)");
    const propense_matrix& view = made.frame.matrix.emplace(runtime::widened(*matrix));
    if (view.rows < 0 || view.columns < 0) throw InputError("the matrix's size is negative");
    const bool is_sparse = view.layout == PROPENSE_SPARSE_ROWS && view.row_starts != nullptr &&
                           view.row_starts[0] >= 0 &&
                           std::is_sorted(view.row_starts, view.row_starts + view.rows + 1);
    if (view.layout != PROPENSE_DENSE && !is_sparse)
      throw InputError("expected a dense matrix, or compressed sparse rows with rising starts");
    made.frame.rows = view.rows;
    made.frame.matrix_names = api::listed(names);
  });
}

propense_status propense_table_add(propense_table* table, const propense_column* column) {
  return api::guard([&] {
    Frame& frame = api::given(table).frame;
    if (table->parts) throw InputError("columns cannot be added to a table of parts");
    if (api::given(column).size < sizeof(propense_column))
      throw InputError("the column's `size` must be sizeof(propense_column)");
    const std::string name = api::text_of(column->name);
    if (frame.matrix && !tables::is_role_in_brackets(name))
      throw InputError("only a column with a role can be added to a table that is a matrix");
    if (column->rows != frame.rows) {
      throw InputError(fmt::format("column {} has {}, and the table {}", runtime::in_quotes(name),
                                   tables::counted(column->rows, "value"),
                                   tables::counted(frame.rows, "row")));
    }
    if (name == "(frequency)") {
      if (column->type != PROPENSE_NUMBERS) throw InputError("weights: expected numbers");
      frame.frequency = copy_of(*column).numbers;
    } else {
      frame.columns.push_back(std::make_shared<const Frame::Column>(copy_of(*column)));
    }
  });
}

propense_status propense_table_copy(const propense_table* base, propense_table** table) {
  return api::make(table, [&](propense_table& made) {
    made.frame = borrowing_nothing(api::given(base).frame);
    made.parts = base->parts;
  });
}

propense_status propense_table_of_parts(propense_read_part read, void* closure,
                                        propense_table** table) {
  return api::make(table, [&](propense_table& made) {
    made.parts = [closure, next = &api::given(read)](std::int64_t number) {
      const propense_table* part = nullptr;
      if (const propense_status status = next(closure, number, &part); status != PROPENSE_OK)
        detail::raise(status, fmt::format("the table: cannot read part {}", number).c_str());
      if (part != nullptr && part->parts) throw InputError("a part cannot itself come in parts");
      return part != nullptr ? std::make_shared<const Frame>(borrowing_nothing(part->frame))
                             : nullptr;
    };
  });
}

propense_status propense_meanings(const char* role, const char* const* texts,
                                  propense_result** result) {
  return api::make(result, [&](propense_result& made) {
    const std::string key = api::text_of(role);
    if (key != "label" && key != "truth") throw InputError("expected the role label or truth");
    std::vector<double> meanings;
    for (const std::string& text : api::listed(texts)) {
      const auto cells = key == "label" ? tables::Cells::label : tables::Cells::truth;
      meanings.push_back(tables::meaning_of(text, cells).value_or(-1));
    }
    made.add_numbers("meaning", std::move(meanings));
  });
}
