// The gateway's requests that reach no engine: lists of models, and files, which are too large to
// be read whole. All of this runs on workers.
#pragma once

#include <mutex>

#include "control/inference/files.hpp"
#include "gateway/hall.hpp"
#include "net/multipart.hpp"

namespace sublet::gateway {

// The list, or the one that the path names.
Result<std::string> describe_models(Hall& hall, const net::Request& request);

class Upload {
 public:
  static Result<std::shared_ptr<Upload>> begin(Hall& hall, const net::Request& request);
  // Returns the reply, once the last bytes have been taken.
  Result<std::optional<std::string>> take(std::string_view bytes, bool is_last);
  // Called on the I/O thread. What was stored of an unfinished file is removed.
  static void end(std::shared_ptr<Upload> upload);

  Upload(Hall& hall, net::FormReader form, const Identity& who)
      : org(who.tenant.org),
        hall_(hall),
        form_(std::move(form)),
        writer_(hall.database, hall.context,
                {.org = who.tenant.org, .project = who.project, .purpose = "batch"}) {}

  const OrgId org;

 private:
  Result<std::string> finish();

  Hall& hall_;
  std::mutex mutex_;
  net::FormReader form_;
  control::inference::FileWriter writer_;
  std::map<std::string, std::string> fields_;
  std::string file_name_;
  int file_part_ = 0;
  int64_t bytes_ = 0;
  bool has_ended_ = false;
};

struct Download {
  FileId file;
  int64_t bytes = 0;
  int64_t parts = 0;
  int64_t next_part = 0;
};

Result<Download> begin_download(Hall& hall, const net::Request& request);
Result<std::string> read_next_part(Hall& hall, const Download& download);

}  // namespace sublet::gateway
