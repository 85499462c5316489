// Parquet files and folders of them, through Apache Arrow, a batch of rows at a time.
#include <arrow/api.h>
#include <arrow/util/float16.h>
#include <arrow/util/string.h>
#include <arrow/util/utf8.h>
#include <arrow/visit_array_inline.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "kit/cells.hpp"
#include "kit/protocol.hpp"
#include "parts.hpp"

namespace propense::readers {
namespace {

// Columns that hardly vary pack very well.
constexpr std::int64_t most_unpacking = 10'000;
constexpr std::int64_t most_batch_bytes = std::int64_t{2} << 30;
constexpr std::int64_t batch_cells = 1 << 18;

void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.IsOutOfMemory())
    throw Refusal("a batch of its rows unpacks to more than the limit of 2 GB");
  if (status.IsNotImplemented()) throw Refusal("it cannot be read: " + status.message());
  throw Refusal("the Parquet file is damaged or cut short: " + status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

template <class Array>
double seconds_in(const Array& array, std::int64_t row) {
  constexpr std::array ticks{1.0, 1e3, 1e6, 1e9};  // in the order of arrow::TimeUnit
  const auto unit = static_cast<const typename Array::TypeClass&>(*array.type()).unit();
  return static_cast<double>(array.Value(row)) / ticks[unit];
}

template <class Array, class Type = typename Array::TypeClass>
void write_cell(const Array& array, std::int64_t row, RowWriter& out) {
  using namespace arrow;
  if constexpr (is_boolean_type<Type>()) {
    out.text(array.Value(row) ? "true" : "false");
  } else if constexpr (is_half_float_type<Type>()) {
    out.number(util::Float16::FromBits(array.Value(row)).ToFloat());
  } else if constexpr (is_number_type<Type>()) {
    out.number(array.Value(row));
  } else if constexpr (is_decimal_type<Type>()) {
    out.spelt_number(array.FormatValue(row));
  } else if constexpr (is_string_type<Type>()) {
    out.text(array.GetView(row));
  } else if constexpr (requires { std::string_view(array.GetView(row)); }) {
    // Older programs store text as bare bytes.
    const std::string_view cell = array.GetView(row);
    const bool is_text = util::ValidateUTF8(cell) && cell.find('\0') == cell.npos;
    out.text(is_text ? std::string(cell) : HexEncode(cell));
  } else if constexpr (Type::type_id == arrow::Type::DATE32) {
    out.text(date_text(array.Value(row) * seconds_in_a_day));
  } else if constexpr (is_timestamp_type<Type>()) {
    out.text(date_text(seconds_in(array, row)));
  } else if constexpr (is_time_type<Type>() || is_duration_type<Type>()) {
    out.number(seconds_in(array, row));
  } else if (is_nested(Type::type_id)) {
    out.blank();
  } else {
    throw Refusal("a column has the type " + array.type()->ToString() + ", which is not known");
  }
}

// Writes the cells of one column of a batch, or blanks.
class Speller {
 public:
  Speller() = default;
  explicit Speller(const arrow::Array& array) : array_(&array) {
    check(arrow::VisitArrayInline(array, this));
  }

  void operator()(std::int64_t row, RowWriter& out) const {
    array_ == nullptr || array_->IsNull(row) ? out.blank() : write_(row, out);
  }

  // Arrow calls this with the array as its own class.
  template <class Array>
  arrow::Status Visit(const Array& array) {
    if constexpr (std::is_same_v<Array, arrow::DictionaryArray>) {
      write_ = [&array, level = Speller(*array.dictionary())](std::int64_t row, RowWriter& out) {
        level(array.GetValueIndex(row), out);
      };
    } else if constexpr (std::is_same_v<Array, arrow::ExtensionArray>) {
      write_ = Speller(*array.storage());
    } else {
      write_ = [&array](std::int64_t row, RowWriter& out) { write_cell(array, row, out); };
    }
    return arrow::Status::OK();
  }

 private:
  const arrow::Array* array_ = nullptr;
  std::function<void(std::int64_t row, RowWriter& out)> write_;
};

std::unique_ptr<parquet::arrow::FileReader> opened(const std::filesystem::path& file) {
  static arrow::CappedMemoryPool memory(arrow::system_memory_pool(), most_batch_bytes);
  parquet::ReaderProperties of_file(&memory);
  of_file.enable_buffered_stream();  // or a whole group of rows would be held
  of_file.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties of_batches(false);
  of_batches.set_pre_buffer(false);
  // In nanoseconds, Spark's 9999-12-31 would wrap round.
  of_batches.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(file, false, of_file));
  const int columns = std::max(1, builder.raw_reader()->metadata()->num_columns());
  of_batches.set_batch_size(std::max<std::int64_t>(64, batch_cells / columns));
  return checked(builder.memory_pool(&memory)->properties(of_batches)->Build());
}

// Of consecutive ids, pandas stores only the first and the step.
struct RangeIndex {
  std::string name;
  std::int64_t start, step;
};

std::optional<RangeIndex> range_index(const arrow::Schema& schema, std::int64_t rows) {
  if (schema.metadata() == nullptr) return std::nullopt;
  try {
    const auto notes = nlohmann::json::parse(schema.metadata()->Get("pandas").ValueOr(""));
    const auto& index = notes.at("index_columns").at(0);
    const RangeIndex range{index.at("name"), index.at("start"), index.at("step")};
    // A part of a table may carry the notes of the whole.
    const long double span = index.at("stop").get<long double>() - range.start;
    if (range.step != 0 && std::ceil(span / range.step) == rows) return range;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // the index has no name, or is a column already
  }
  return std::nullopt;
}

bool is_text(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY)
    return is_text(*static_cast<const arrow::DictionaryType&>(type).value_type());
  return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
}

struct OpenPart {
  explicit OpenPart(const Part& part)
      : file(opened(part.file)),
        batches(checked(file->GetRecordBatchReader())),
        rows(file->parquet_reader()->metadata()->num_rows()),
        index(range_index(*batches->schema(), rows)) {}

  std::unique_ptr<parquet::arrow::FileReader> file;
  std::unique_ptr<arrow::RecordBatchReader> batches;
  std::int64_t rows;
  std::optional<RangeIndex> index;
};

// The columns of all parts, which are matched by their names.
class Columns {
 public:
  explicit Columns(const Request& request) : request_(request) {}

  // Where each column is in the table: those that the part stores, its index, and its folders.
  // Negative for one that is left out.
  std::vector<std::int64_t> places_of(const Part& part, const OpenPart& open) {
    std::vector<std::int64_t> places;
    std::map<std::string, int> copies;
    const auto add = [&](const Column& column, bool is_wanted) {
      if (!is_wanted) return places.push_back(-1);
      const auto [place, is_new] =
          place_of_.try_emplace({column.name, copies[column.name]++}, std::ssize(all));
      if (is_new) all.push_back(column);
      all[place->second].is_text |= column.is_text;
      places.push_back(place->second);
    };
    for (const auto& field : open.batches->schema()->fields()) {
      const std::string& name = field->name();
      // The row numbers that pandas and Dask keep.
      const bool is_index = name.starts_with("__index_level_") || name == "__null_dask_index__";
      if (arrow::is_nested(field->type()->storage_id())) nested.insert(name);
      add({name, field->type()->id() == arrow::Type::DICTIONARY, {}, is_text(*field->type())},
          !is_index || lists(request_.named, name));
    }
    add({open.index ? open.index->name : ""}, open.index && !copies.contains(open.index->name));
    for (const auto& [name, value] : part.keys) {
      const bool is_word = value.find_first_not_of("0123456789.-") != std::string::npos;
      add({.name = name, .is_text = is_word}, !copies.contains(name));
    }
    return places;
  }

  std::vector<Column> all;
  std::set<std::string> nested;

 private:
  const Request& request_;
  std::map<std::pair<std::string, int>, std::int64_t> place_of_;  // by name and copy of it
};

void send_part(const Part& part, Columns& columns, RowWriter& out) {
  const OpenPart open(part);
  const auto places = columns.places_of(part, open);
  std::int64_t rows_before = 0;
  while (const auto batch = checked(open.batches->Next())) {
    check(batch->ValidateFull());
    const std::int64_t rows = batch->num_rows();
    auto arrays = batch->columns();
    arrow::Int64Builder index;
    for (std::int64_t row = 0; open.index && row < rows; ++row)
      check(index.Append(open.index->start + open.index->step * (rows_before + row)));
    arrays.push_back(checked(index.Finish()));
    for (const auto& [name, value] : part.keys)
      arrays.push_back(checked(arrow::MakeArrayFromScalar(arrow::StringScalar(value), rows)));
    std::vector<Speller> spellers(columns.all.size());
    for (std::size_t j = 0; j < places.size(); ++j) {
      if (places[j] >= 0) spellers[places[j]] = Speller(*arrays[j]);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const Speller& speller : spellers) speller(row, out);
      out.end_row();
    }
    rows_before += rows;
  }
}

}  // namespace

void read(const Request& request) {
  request.refuse_encoding();
  arrow::util::InitializeUTF8();
  const auto parts = parts_of(request.file);
  const auto for_each_part = [&](const auto& step) {
    for (const Part& part : parts) {
      try {
        step(part);
      } catch (const Refusal& refusal) {
        if (part.file == request.file) throw;
        throw Refusal(part.file.lexically_relative(request.file).string() + ": " + refusal.what());
      }
    }
  };
  Columns columns(request);
  Description description;
  std::map<std::int64_t, std::int64_t> rows_with;
  for_each_part([&](const Part& part) {
    const OpenPart open(part);
    description.rows += open.rows;
    for (const auto place : columns.places_of(part, open)) rows_with[place] += open.rows;
  });
  if (columns.all.empty()) throw Refusal("the file holds no table: it has no columns");
  description.columns = columns.all;
  std::vector<std::string> partial;
  for (const auto& [place, rows] : rows_with) {
    if (place >= 0 && rows < description.rows) partial.push_back(columns.all[place].name);
  }
  const auto warn = [&](const char* text, const std::vector<std::string>& names) {
    if (!names.empty()) description.warnings.push_back(text + examples(names));
  };
  warn("some parts lack these columns, which were read as missing there: ", partial);
  warn("lists and records cannot be cells, so these columns were read as empty: ",
       {columns.nested.begin(), columns.nested.end()});
  const std::int64_t allowance = request.allowance(most_unpacking);
  if (description.rows > allowance / std::ssize(columns.all) / 2) refuse_size(allowance);
  send(description);
  RowWriter out(request.decimal_comma, allowance);
  for_each_part([&](const Part& part) { send_part(part, columns, out); });
  out.flush();
}

}  // namespace propense::readers
