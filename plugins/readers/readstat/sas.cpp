// SAS's .sas7bdat and transport (.xpt) files. Its dates are days or seconds since 1960, and its
// value labels are in a file of their own.
#include <fmt/format.h>

#include <fstream>
#include <regex>

#include "kit/cells.hpp"
#include "readstat/data_set.hpp"

namespace propense::readers {
namespace {

namespace fs = std::filesystem;

constexpr double epoch = -3653 * seconds_in_a_day;

// SAS's calendar has no 29 February in the years 4000 and 8000.
double since_1970(double seconds) {
  const double day = seconds / seconds_in_a_day;
  const int skipped = (day >= 745'154 ? 1 : 0) + (day >= 2'206'123 ? 1 : 0);
  return epoch + seconds + skipped * seconds_in_a_day;
}

// Users name formats of their own, such as DATEGRP, so a name must match whole.
Clock clock_of(std::string_view format) {
  static const std::regex of_seconds(
      "datetime|dateampm|dt(date|monyy|wkdatx|year|yyqc)|mdyampm|eurdfdt|"
      "nldatm(ap|dt|[lmswz]|md[lms]?|mn|wn|wz|y[mq][lms]?|y[rw])?|([be]|is)8601(d[ntxz]|lx)");
  static const std::regex of_days(
      "date|(ddmmyy|mmddyy|yymmdd|mmyy|yymm|yyqr?)[bcdnps]?|monyy|yymon|julian|(week|word)dat[ex]|"
      "year|month|monname|qtrr?|day|downame|weekday|julday|(yy)?week[uvw]|minguo|nengo|"
      "eurdf(d[den]|dwn|m[ny]|wdx|wkx)|nldate([lmsw]|md[lms]?|mn|wn|y[mq][lms]?|y[rw])?|"
      "([be]|is)8601da");
  const std::string name(format_name(format));
  if (std::regex_match(name, of_seconds)) return since_1970;
  if (std::regex_match(name, of_days))
    return [](double days) { return since_1970(days * seconds_in_a_day); };
  return nullptr;
}

fs::path catalogue_beside(const fs::path& file) {
  for (const fs::path& place :
       {fs::path(file).replace_extension(".sas7bcat"), file.parent_path() / "formats.sas7bcat"}) {
    if (std::error_code absent; file != "-" && fs::is_regular_file(place, absent)) return place;
  }
  return {};
}

// A transport file does not count its rows. It is whole lines of 80 bytes, and may go on with a
// second table, whose header ReadStat would take for rows of the first.
void check_transport(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  int tables = 0;
  for (std::string line(80, ' '); in.read(line.data(), std::ssize(line));) {
    if (line.starts_with("HEADER RECORD*******MEMB") && ++tables > 1)
      throw Refusal("the transport file holds several tables; export the one to be read alone");
  }
  if (in.gcount() > 0) throw Refusal("the file is damaged or cut short (its last line is partial)");
}

// SAS deletes a row in place by marking it, and ReadStat does not look at the marks. Their count
// follows that of the rows, in the subheader of the first page that starts with F7F7F7F7.
void refuse_deleted_rows(const fs::path& file) {
  const std::string header = bytes_at(file, 0, 38);
  const std::uint64_t word = header[32] == '3' ? 8 : 4;
  const auto number = [&](std::uint64_t offset, std::size_t size) {
    return unsigned_in(bytes_at(file, offset, size), header[37] == 0);
  };
  const auto page = number(header[35] == '3' ? 200 : 196, 4);
  const auto subheaders = number(page + 4 * word + 4, 2);
  for (std::uint64_t k = 0; k < subheaders; ++k) {
    const auto start = page + number(page + 4 * word + 8 + 3 * word * k, word);
    if (bytes_at(file, start, word).find("\xf7\xf7\xf7\xf7") == std::string::npos) continue;
    const auto deleted = number(start + 7 * word, word);
    if (deleted == 0) return;
    throw Refusal(fmt::format(
        "{} of its {} rows are marked as deleted, and cannot be told from the others here; copy "
        "the table in SAS, as with DATA new; SET old; RUN;",
        deleted, number(start + 6 * word, word)));
  }
}

}  // namespace

void read(const Request& request) {
  const bool is_transport = bytes_at(request.file, 0, 13) == "HEADER RECORD";
  is_transport ? check_transport(request.file) : refuse_deleted_rows(request.file);
  read_data_set({is_transport ? readstat_parse_xport : readstat_parse_sas7bdat, clock_of,
                 catalogue_beside(request.original)},
                request);
}

}  // namespace propense::readers
