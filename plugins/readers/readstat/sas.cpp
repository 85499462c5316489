// SAS's .sas7bdat and transport (.xpt) files. Its dates are days or seconds since 1960, and its
// value labels are in a file of their own.
#include <fstream>
#include <regex>

#include "kit/cells.hpp"
#include "readstat/data_set.hpp"

namespace propense::readers {
namespace {

namespace fs = std::filesystem;

constexpr double epoch = -3653 * seconds_in_a_day;

// Users name formats of their own, such as DATEGRP, so a name must match whole.
Clock clock_of(std::string_view format) {
  static const std::regex of_seconds(
      "datetime|dateampm|dtdate|dtmonyy|dtwkdatx|dtyyqc|mdyampm|nldatm(ap|dt|[lms]|w|z)?|([be]|is)"
      "8601d[ntz]");
  static const std::regex of_days(
      "date|(ddmmyy|mmddyy|yymmdd|mmyy|yymm|yyqr?)[bcdnps]?|monyy|yymon|julian|(week|word)dat[ex]|"
      "nldate[lmsw]?|([be]|is)8601da");
  const std::string name(format_name(format));
  if (std::regex_match(name, of_seconds)) return [](double seconds) { return epoch + seconds; };
  if (std::regex_match(name, of_days))
    return [](double days) { return epoch + days * seconds_in_a_day; };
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

void read(const Request& request) {
  const bool is_transport = start_of(request.file).starts_with("HEADER RECORD");
  if (is_transport) check_transport(request.file);
  read_data_set({is_transport ? readstat_parse_xport : readstat_parse_sas7bdat, clock_of,
                 catalogue_beside(request.original)},
                request);
}

}  // namespace
}  // namespace propense::readers

int main(int count, char** words) {
  return propense::readers::serve(count, words, propense::readers::read);
}
