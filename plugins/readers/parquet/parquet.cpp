// Parquet files, through Apache Arrow, a batch of rows at a time.
#include <arrow/api.h>
#include <arrow/util/float16.h>
#include <arrow/util/string.h>
#include <arrow/util/utf8.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include <algorithm>

#include "kit/cells.hpp"
#include "kit/protocol.hpp"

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

// Writes one row's cell of a column, which is not null.
using Speller = std::function<void(std::int64_t row, RowWriter& out)>;

template <class Array, class Write>
Speller with(const arrow::Array& array, Write write) {
  return [&typed = static_cast<const Array&>(array), write](std::int64_t row, RowWriter& out) {
    write(typed.Value(row), out);
  };
}

template <class Array>
Speller numbers(const arrow::Array& array) {
  return with<Array>(array, [](auto value, RowWriter& out) { out.number(value); });
}

template <class Array>
Speller decimals(const arrow::Array& array) {
  return [&typed = static_cast<const Array&>(array)](std::int64_t row, RowWriter& out) {
    out.spelt_number(typed.FormatValue(row));
  };
}

template <class Array>
Speller texts(const arrow::Array& array) {
  return with<Array>(array, [](std::string_view text, RowWriter& out) { out.text(text); });
}

// Older programs store text as bare bytes.
template <class Array>
Speller bytes(const arrow::Array& array) {
  return [&typed = static_cast<const Array&>(array)](std::int64_t row, RowWriter& out) {
    const std::string_view cell = typed.GetView(row);
    const bool is_text = arrow::util::ValidateUTF8(cell) && cell.find('\0') == cell.npos;
    out.text(is_text ? std::string(cell) : arrow::HexEncode(cell));
  };
}

// A moment becomes a date, and a time of day or a duration a number of seconds.
template <class Array>
Speller times(const arrow::Array& array) {
  const auto unit = static_cast<const typename Array::TypeClass&>(*array.type()).unit();
  const double ticks = std::pow(1000, static_cast<int>(unit));
  return with<Array>(array, [ticks](auto value, RowWriter& out) {
    const double seconds = static_cast<double>(value) / ticks;
    if (std::is_same_v<Array, arrow::TimestampArray>) return out.text(date_text(seconds));
    out.number(seconds);
  });
}

Speller speller_of(const arrow::Array& array);

Speller coded(const arrow::DictionaryArray& array) {
  return [&array, level = speller_of(*array.dictionary())](std::int64_t row, RowWriter& out) {
    const std::int64_t code = array.GetValueIndex(row);
    array.dictionary()->IsNull(code) ? out.blank() : level(code, out);
  };
}

Speller speller_of(const arrow::Array& array) {
  using namespace arrow;
  switch (array.type_id()) {
    case Type::BOOL:
      return with<BooleanArray>(array,
                                [](bool is, RowWriter& out) { out.text(is ? "true" : "false"); });
    case Type::HALF_FLOAT:
      return with<HalfFloatArray>(array, [](std::uint16_t bits, RowWriter& out) {
        out.number(util::Float16::FromBits(bits).ToFloat());
      });
    case Type::DATE32:
      return with<Date32Array>(
          array, [](int days, RowWriter& out) { out.text(date_text(days * seconds_in_a_day)); });
    // clang-format off
    case Type::INT8: return numbers<Int8Array>(array);
    case Type::INT16: return numbers<Int16Array>(array);
    case Type::INT32: return numbers<Int32Array>(array);
    case Type::INT64: return numbers<Int64Array>(array);
    case Type::UINT8: return numbers<UInt8Array>(array);
    case Type::UINT16: return numbers<UInt16Array>(array);
    case Type::UINT32: return numbers<UInt32Array>(array);
    case Type::UINT64: return numbers<UInt64Array>(array);
    case Type::FLOAT: return numbers<FloatArray>(array);
    case Type::DOUBLE: return numbers<DoubleArray>(array);
    case Type::DECIMAL32: return decimals<Decimal32Array>(array);
    case Type::DECIMAL64: return decimals<Decimal64Array>(array);
    case Type::DECIMAL128: return decimals<Decimal128Array>(array);
    case Type::DECIMAL256: return decimals<Decimal256Array>(array);
    case Type::STRING: return texts<StringArray>(array);
    case Type::LARGE_STRING: return texts<LargeStringArray>(array);
    case Type::STRING_VIEW:
    case Type::BINARY_VIEW: return bytes<BinaryViewArray>(array);
    case Type::BINARY: return bytes<BinaryArray>(array);
    case Type::LARGE_BINARY: return bytes<LargeBinaryArray>(array);
    case Type::FIXED_SIZE_BINARY: return bytes<FixedSizeBinaryArray>(array);
    case Type::TIMESTAMP: return times<TimestampArray>(array);
    case Type::TIME32: return times<Time32Array>(array);
    case Type::TIME64: return times<Time64Array>(array);
    case Type::DURATION: return times<DurationArray>(array);
    case Type::DICTIONARY: return coded(static_cast<const DictionaryArray&>(array));
    case Type::EXTENSION: return speller_of(*static_cast<const ExtensionArray&>(array).storage());
    // clang-format on
    default:
      if (array.type_id() != Type::NA && !is_nested(array.type_id()))
        throw Refusal("a column has the type " + array.type()->ToString() + ", which is not known");
      return [](std::int64_t, RowWriter& out) { out.blank(); };
  }
}

std::unique_ptr<parquet::arrow::FileReader> opened(const Request& request) {
  static arrow::CappedMemoryPool memory(arrow::system_memory_pool(), most_batch_bytes);
  parquet::ReaderProperties of_file(&memory);
  of_file.enable_buffered_stream();  // or a whole group of rows would be held
  of_file.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties of_batches(false);
  of_batches.set_pre_buffer(false);
  // In nanoseconds, Spark's 9999-12-31 would wrap round.
  of_batches.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(request.file, false, of_file));
  const int columns = std::max(1, builder.raw_reader()->metadata()->num_columns());
  of_batches.set_batch_size(std::max<std::int64_t>(64, batch_cells / columns));
  return checked(builder.memory_pool(&memory)->properties(of_batches)->Build());
}

// Adds the columns to the description, and returns their places.
std::vector<int> choose_columns(const arrow::Schema& schema, const Request& request,
                                Description& description) {
  std::vector<int> chosen;
  std::vector<std::string> nested;
  for (int j = 0; j < schema.num_fields(); ++j) {
    const arrow::Field& field = *schema.field(j);
    // The row numbers that pandas keeps of a filtered frame.
    if (field.name().starts_with("__index_level_") && !lists(request.roles, field.name())) continue;
    if (arrow::is_nested(field.type()->storage_id())) nested.push_back(field.name());
    chosen.push_back(j);
    description.columns.push_back({field.name(), field.type()->id() == arrow::Type::DICTIONARY});
  }
  if (chosen.empty()) throw Refusal("the file holds no table: it has no columns");
  if (nested.empty()) return chosen;
  description.warnings.push_back("lists and records cannot be cells, so these columns were read " +
                                 ("as empty: " + examples(nested)));
  return chosen;
}

void read(const Request& request) {
  request.refuse_encoding();
  arrow::util::InitializeUTF8();
  const auto file = opened(request);
  const auto batches = checked(file->GetRecordBatchReader());
  Description description{.rows = file->parquet_reader()->metadata()->num_rows()};
  const auto chosen = choose_columns(*batches->schema(), request, description);
  const std::int64_t allowance = request.allowance(most_unpacking);
  if (description.rows > allowance / std::ssize(chosen) / 2) refuse_size(allowance);
  send(description);

  RowWriter out(request.decimal_comma, allowance);
  while (const auto batch = checked(batches->Next())) {
    check(batch->ValidateFull());
    const auto& arrays = batch->columns();
    std::vector<Speller> spellers;
    spellers.reserve(chosen.size());
    for (const int j : chosen) spellers.push_back(speller_of(*arrays[j]));
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      for (std::size_t k = 0; k < chosen.size(); ++k)
        arrays[chosen[k]]->IsNull(row) ? out.blank() : spellers[k](row, out);
      out.end_row();
    }
  }
  out.flush();
}

}  // namespace
}  // namespace propense::readers

int main(int count, char** words) {
  return propense::readers::serve(count, words, propense::readers::read);
}
