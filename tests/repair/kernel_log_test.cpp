#include "planning/kernel_log.hpp"

#include "base/text.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

std::vector<std::string> findings_in(const std::string& log, const std::string& table = "") {
  std::vector<std::string> all;
  for (const planning::LogFinding& found :
       planning::diagnose_log(must(planning::XidTable::with(table)), log).findings)
    all.push_back(fmt::format("{} {} {}", found.xid ? *found.xid : -*found.sxid, found.pci,
                              name_of(found.action)));
  return all;
}

// The line forms are those in gpud's test data and comments.
constexpr std::array kMessages{
    "NVRM: Xid (0000:03:00): 14, Channel 00000001",
    "NVRM: GPU at PCI:0000:9b:00: GPU-509665ad-b600-ac93-3616-d754b23d636d",
    "NVRM: Xid (PCI:0000:05:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.",
    "NVRM: Xid (PCI:0000:CB:00): 13, pid=12, name=python, Graphics SM Warp Exception on (GPC 7, "
    "TPC 7, SM 0)",
    "NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x4 (Drain "
    "and Reset)",
    "NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x1 (GPU Reset Required) to "
    "0x0 (None)",
    "NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x2 (Node "
    "Reboot Required)",
    "NVRM: Xid (PCI:0018:01:00): 145, pid=876767, name=ray::WorkerDict, RLW_RXPIPE Nonfatal XC0 i0 "
    "Link 13 (0x0409a0c2)",
    "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 62 LTSSM Fault Up",
    "NVRM: GPU 0000:18:00.0: GPU has fallen off the bus.",
    "NVRM: The NVIDIA GPU 0000:2a:00.0",
    "NVRM: (PCI ID: 10de:2901) installed in this system has",
    "NVRM: fallen off the bus and is not responding to commands.",
    "NVRM: Xid (PCI:0000:01:00): 999, New"};

TEST(KernelLogs, GiveTheSameFindingsInEveryForm) {
  for (const std::string header : {"",
                                   "[171167.621162] ",
                                   "[    3.200000] ",
                                   "[Sun Feb 23 16:24:18 2025] ",
                                   "[So Mär 23 16:24:18 2025] ",
                                   "<4>[171167.621162] ",
                                   "kern  :warn  : [171167.621162] ",
                                   "2025-02-23T16:24:18,123456+00:00 ",
                                   "[  12.345678] [ T1234] ",
                                   "[  12.345678][ C12] ",
                                   "May  1 10:00:00 gpu-7 kern.warn kernel: ",
                                   "Mär 01 10:00:00 gpu-7 kernel: ",
                                   "Feb 23 16:24:18 gpu-7 kernel: ",
                                   "Feb  3 16:24:18 may kernel: [171167.621162] ",
                                   "2025-02-23T16:24:18.123456+00:00 gpu-7.example.com kernel: ",
                                   "[171167.621162] gpu-7 kernel: ",
                                   "Sun 2025-02-23 16:24:18 CET gpu-7 kernel: ",
                                   "<4>1 2025-02-23T16:24:18Z gpu-7 kernel - - - ",
                                   "4,1043,171167621162,-;",
                                   "4,1043,171167621162,-,caller=T12;",
                                   "\x1b[32m[171167.621162] \x1b[0m"}) {
    std::string log;
    for (const char* message : kMessages) log += header + message + "\r\n";
    EXPECT_THAT(
        findings_in(log),
        ElementsAre("14 0000:03:00 none", "79 0000:05:00 reboot_node", "13 0000:cb:00 restart_app",
                    "154 0009:01:00 reset_gpu", "154 0009:01:00 none", "154 0009:01:00 reboot_node",
                    "145 0018:01:00 none", "-20034 0000:05:00 reboot_node",
                    "79 0000:18:00 reboot_node", "79 0000:2a:00 reboot_node",
                    "999 0000:01:00 inspect"))
        << header;
  }
}

TEST(KernelLogs, JoinAMessageOfThreeLinesHoweverItIsBroken) {
  for (const auto& [header, line_break] : {std::pair{"[1.5] ", "\n      "},
                                           {"3,9,1500000,-;", "\\x0a"},
                                           {"Feb 23 16:24:18 gpu-7 kernel: ", "#012"}})
    EXPECT_THAT(findings_in(fmt::format("{0}{2}{1}{3}{1}{4}\n", header, line_break, kMessages[10],
                                        kMessages[11], kMessages[12])),
                ElementsAre("79 0000:2a:00 reboot_node"))
        << header;
  EXPECT_THAT(
      findings_in(R"({"_TRANSPORT": "kernel", "MESSAGE": "NVRM: Xid (PCI:0000:01:00): 48, DBE"})"),
      ElementsAre("48 0000:01:00 reset_gpu"));
}

TEST(KernelLogs, TakeNothingFromANameThatATenantChose) {
  const std::string xid = "NVRM: Xid (PCI:0000:18:00): 79, GPU has fallen off the bus.";
  for (const std::string& name :
       {xid, std::string("x): 79, y"), std::string("fallen off the bus"),
        std::string("NVRM: GPU 0000:18:00.0: GPU has fallen off the bus.")})
    EXPECT_THAT(findings_in("[1.0] NVRM: Xid (PCI:0000:01:00): 13, pid=5, name=" + name +
                            ", Graphics Exception"),
                ElementsAre("13 0000:01:00 restart_app"));
  EXPECT_THAT(
      findings_in("NVRM: Xid (PCI:0000:01:00): 145, pid=5, name=Nonfatal XC0, RLW Fatal XC1 i0\n"
                  "NVRM: Xid (PCI:0000:01:00): 145, pid=5, name=Fatal XC0, RLW Nonfatal XC1 i0\n"
                  "NVRM: Xid (PCI:0000:01:00): 154, pid=5, name=(None), action changed to 0x1 (GPU "
                  "Reset Required)"),
      ElementsAre("145 0000:01:00 reset_gpu", "145 0000:01:00 none", "154 0000:01:00 reset_gpu"));
  for (const std::string& line :
       {"[1.0] a[7]: segfault at 0 ip 1 sp 2 error 4 in " + xid,
        "[1.0] a[7]: segfault at 0 in kernel: " + xid,
        "[1.0] a[7]: segfault at 0 in x\n      " + xid, "4,2,3,-;a[7]: segfault in x\\x0a" + xid,
        "4,2,3,-;a,b,c;" + xid, "12,2,3,-;" + xid, "<13>[1.0] " + xid,
        "Feb 23 16:24:18 gpu-7 conmon[9]: " + xid, "Feb 23 16:24:18 gpu-7 pod: kernel: " + xid,
        "Feb 23 16:24:18 10.0.0.1 pod: kernel: " + xid,
        R"({"_TRANSPORT": "stdout", "MESSAGE": ")" + xid + "\"}"}) {
    const auto diagnosis = planning::diagnose_log(must(planning::XidTable::with()), line);
    EXPECT_THAT(diagnosis.findings, IsEmpty()) << line;
    EXPECT_EQ(diagnosis.ignored_lines, 1) << line;
  }
}

TEST(KernelLogs, MakeOneIncidentOfAStorm) {
  std::string log;
  for (int count = 0; count < 10'000; ++count)
    log +=
        fmt::format("[{}.0] NVRM: Xid (PCI:0000:01:00): {}, Ch 8\n", count, count == 9 ? 95 : 45);
  const auto incidents = planning::diagnose_log(must(planning::XidTable::with()), log).incidents;
  ASSERT_THAT(incidents, SizeIs(1));
  EXPECT_EQ(incidents[0].findings, 10'000);
  EXPECT_EQ(incidents[0].action, protocol::Remedy::reset_gpu);
}

TEST(KernelLogs, FindTheFiveTimeoutsOfARealLog) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  EXPECT_EQ(
      findings_in(must(host::read_file(host::Path(datasets) / "faults/dmesg-with-xid-119.log"))),
      std::vector<std::string>(5, "119 0000:9b:00 reset_gpu"));
}

TEST(XidTables, TakeTheOperatorsRowsAndNameTheirMistakes) {
  const std::string log = "NVRM: Xid (PCI:0000:01:00): 13, a\nNVRM: Xid (PCI:0000:01:00): 79, b\n";
  EXPECT_THAT(findings_in(log, "Xid;Action\n10-13;Inspect\n"),
              ElementsAre("13 0000:01:00 inspect", "79 0000:01:00 reboot_node"));
  const std::string whole = must(planning::XidTable::with()).csv();
  EXPECT_EQ(must(planning::XidTable::with(whole)).csv(), whole);
  EXPECT_THAT(refusal(planning::XidTable::with("codes,action\n13,explode\nten,none\n5 5,none\n")),
              AllOf(HasSubstr("explode"), HasSubstr("\"ten\" is not a number"),
                    HasSubstr("5 is in the file twice")));
}

}  // namespace
}  // namespace sublet
