// What goes on behind the screen. Requests only write to the ledger and deal from a deck. One
// thread learns from their answers and makes the next deck. Another counts, which takes several
// times as long, and follows the folder.
#pragma once

#include <condition_variable>
#include <thread>

#include "desk/dealer.hpp"
#include "desk/folder.hpp"
#include "runtime/call.hpp"
#include "study/result_folder.hpp"

namespace propense::desk {

class Office {
 public:
  // All that requests share.
  struct Shared {
    Books books;
    Dealer dealer;
    // The changes to the answers and the aim, and how many the deck and the figures know of.
    std::int64_t changes = 1, ordered = 0, counted = 0;
    Json progress{};
    std::string order_problem{}, count_problem{}, folder_problem{};
  };

  // Throws InputError if another screen has the folder.
  Office(study::Study study, runtime::ThreadPool& pool, Dealer::Clock::duration hold,
         std::optional<std::uint64_t> seed);
  ~Office() { stop(); }
  Office(const Office&) = delete;
  Office& operator=(const Office&) = delete;

  void read(const std::function<void(Shared&)>& look);
  // On disk when it returns. Throws std::runtime_error while another program has the ledger.
  void write(const std::function<void(Shared&)>& change);

  void draw(const study::Request& request);
  // Brings the folder's results up to date, and lends their study.
  void with_results(const std::function<void(study::Study&)>& use);
  void with_fit(const std::function<void(const fitting::Fit&)>& use);
  void stop();

  const std::filesystem::path& path() const { return path_; }

 private:
  using Lock = std::unique_lock<std::mutex>;
  void write(const Lock& held, const std::function<void(Shared&)>& change);
  bool is_behind() const;  // a draw from elsewhere, which the studies do not know
  void keep_doing(void (Office::*step)(), std::string Shared::*problem);
  void make_deck();
  void keep_up();
  // These need the folder's mutex.
  void catch_up(Dealer::Clock::duration save_after);
  void reopen(const std::optional<study::Request>& draw);
  void adopt(Folder::Opened opened);
  void count();

  std::filesystem::path path_;
  runtime::ThreadPool& pool_;
  runtime::Call::Spelling spelling_;
  std::unique_ptr<study::FolderLock> only_screen_;

  std::mutex folder_mutex_;  // taken before the other
  Folder folder_;
  std::int64_t saved_ = 1;  // changes
  Dealer::Clock::time_point saved_at_ = Dealer::Clock::now();

  std::mutex mutex_;
  std::condition_variable changed_;
  Shared shared_;
  std::shared_ptr<study::Study> dealing_;  // null while the folder is being read
  std::size_t known_draws_ = 0;
  std::int64_t openings_ = 0;

  std::atomic<bool> is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace propense::desk
