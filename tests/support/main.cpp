#include <gmock/gmock.h>

#include <csignal>

#include "base/log.hpp"

int main(int count, char** values) {
  testing::InitGoogleMock(&count, values);
  std::signal(SIGPIPE, SIG_IGN);
  (void)sublet::log::set_level("error");
  return RUN_ALL_TESTS();
}
