// A file stands in for the drive, and scripts for nvme and hdparm. The test of a whole server runs
// the real nvme against QEMU's drive.
#include "installer/erasing.hpp"

#include "support/scratch.hpp"

namespace sublet {
namespace {

using installer::Drive;

class Erasing : public testing::Test {
 public:
  // In `cases`, `wipe` really erases, and `true` only says so.
  protocol::Erasure erase(Drive::Bus bus, const std::string& cases, const host::Path& device = {}) {
    const Drive drive{device.empty() ? tools.write("drive", std::string(2 * kMiB, 's')) : device,
                      bus,
                      {"S1", "", 2 * kMiB}};
    for (const char* tool : {"nvme", "hdparm"})
      must(host::write_file(tools / tool,
                            fmt::format(R"(#!/bin/sh
          wipe() {{ head -c 2097152 /dev/urandom >{0}/drive; }}
          echo "$*" >>{0}/calls
          case "$*" in {1} *) exit 1;; esac)",
                                        tools.path().native(), cases),
                            {.mode = 0755}));
    return installer::erase(drive, tools.path(), [](const std::string&) {});
  }
  bool has_secrets() const { return must(host::read_file(tools / "drive")).contains("ssssssss"); }

  Scratch tools;
};

TEST_F(Erasing, TakesTheStrongestMethod) {
  const protocol::Erasure erased =
      erase(Drive::Bus::nvme, R"(id-ctrl*) echo '{"sanicap": 3, "oacs": 2, "fna": 4}';;
      *--sanact=4*) wipe;; sanitize-log*) printf '\0\0\1\1';;)");
  EXPECT_THAT(erased.method, testing::StartsWith("NVMe sanitize, cryptographic erase. 128 marks"));
  EXPECT_FALSE(has_secrets());
}

TEST_F(Erasing, H7TriesAnotherTrueEraseWhereThereIsNoCryptographicOne) {
  EXPECT_THAT(erase(Drive::Bus::nvme,
                    R"(id-ctrl*) echo '{"sanicap": 0, "oacs": 2, "fna": 0}';; *--ses=1*) wipe;;)")
                  .method,
              testing::StartsWith("NVMe format, user data erase."));
  EXPECT_THAT(host::read_value(tools / "calls"), Not(HasSubstr("--ses=2")));
  EXPECT_FALSE(has_secrets());
}

TEST_F(Erasing, H7BelievesNoDriveThatOnlySaysThatItIsErased) {
  const protocol::Erasure erased =
      erase(Drive::Bus::nvme, R"(id-ctrl*) echo '{"sanicap": 2, "oacs": 2, "fna": 4}';;
      sanitize-log*) printf '\0\0\3\0';; sanitize*|format*) true;;)");
  EXPECT_EQ(erased.result, protocol::WipeResult::erased);
  EXPECT_THAT(erased.method, AllOf(testing::StartsWith("Overwritten with zeros"),
                                   HasSubstr("block erase (the drive says that it failed)"),
                                   HasSubstr("cryptographic erase (a mark was still there)")));
  EXPECT_FALSE(has_secrets());
}

TEST_F(Erasing, OverwritesAFrozenAtaDriveAndLeavesNoPasswordOnOneThatFails) {
  const auto facts = [](const char* frozen) {
    return fmt::format(
        R"(-I*) printf 'x\nSecurity: \n\t\tsupported\n\t{}\tfrozen\n\t\tsupported: enhanced erase\n';; *set-pass*) true;;)",
        frozen);
  };
  EXPECT_THAT(erase(Drive::Bus::ata, facts("")).method,
              AllOf(testing::StartsWith("Overwritten"), Not(HasSubstr("Failed"))));
  EXPECT_THAT(erase(Drive::Bus::ata, facts("not") + "*'--security-erase '*) wipe;;").method,
              testing::StartsWith("ATA secure erase."));
  EXPECT_THAT(host::read_value(tools / "calls"), HasSubstr("--security-disable"));
}

TEST_F(Erasing, H7FailsWhenNoMethodWorks) {
  const protocol::Erasure erased = erase(Drive::Bus::other, "", tools.path());
  EXPECT_EQ(erased.result, protocol::WipeResult::failed);
  EXPECT_THAT(erased.method, testing::StartsWith("No method worked."));
}

}  // namespace
}  // namespace sublet
