// The shim as a library: what it exports and imports, and how programs find things through it.
#include <regex>

#include "base/text.hpp"
#include "shares/on_a_card.hpp"

namespace sublet {
namespace {

using namespace cuda;
using Loading = OnACard;

struct Declared {
  std::string name;
  int version;
  std::string base() const { return name.substr(0, name.find('_')); }
};
#define DECLARED(name, version, ...) {#name, version},
const std::vector<Declared> kWrapped{SUBLET_CUDA_WRAPPED(DECLARED)},
    kDeclared{SUBLET_CUDA_FUNCTIONS(DECLARED)};

const host::Path kShims = host::helper_folder() / "shim";

// What ./dev has fetched from conda-forge; empty if it could not.
host::Path fetched(const std::string& name) {
  return host::resolve(checkout() / "build/tools" / name);
}
#define NEEDS(folder)   \
  if ((folder).empty()) \
  GTEST_SKIP() << "./dev needs micromamba to fetch NVIDIA's files and an old glibc"

const host::Path kToolkit = fetched("cuda/targets/x86_64-linux");

std::set<std::string> all_matches(const std::string& text, const char* pattern) {
  std::set<std::string> found;
  const std::regex expression(pattern);
  for (const std::string_view line : text::split(text, '\n')) {
    std::match_results<std::string_view::const_iterator> match;
    if (std::regex_search(line.begin(), line.end(), match, expression)) found.insert(match[1]);
  }
  return found;
}

std::set<std::string> exports_of(const host::Path& library) {
  return all_matches(must(host::run({"nm", "--dynamic", "--defined-only", library})),
                     R"( [TW] (\w+)$)");
}

// "NAME VERSION PER_THREAD" for each variant in NVIDIA's headers.
std::set<std::string> variants_in_headers() {
  std::set<std::string> variants;
  for (const host::Path& header : host::list_folder(kToolkit / "include")) {
    if (!header.native().ends_with("Typedefs.h")) continue;
    for (const std::string& type :
         all_matches(must(host::read_file(header)), R"(\*PFN_(cu\w+)\))")) {
      const size_t at = type.rfind("_v");
      variants.insert(fmt::format("{} {} {:d}", type.substr(0, at), std::stoi(type.substr(at + 2)),
                                  type.contains("_pt")));
    }
  }
  return variants;
}

TEST_F(Loading, S7DoesNothingUntilCudaIsUsed) {
  const agent::Surroundings own = share(1);
  const auto footprint = [] {
    return host::list_folder("/proc/self/task").size() + host::list_folder("/proc/self/fd").size();
  };
  const size_t before = footprint();
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
    load_library(own.libraries / name);
    EXPECT_EQ(must(host::run({.arguments = {"sh", "-c", "echo started"},
                              .environment = {"LD_PRELOAD=" + (own.libraries / name).native()}})),
              "started\n");
  }
  EXPECT_EQ(footprint(), before);
  EXPECT_THAT(host::list_folder(own.libraries / "share/ledger"), IsEmpty());
  EXPECT_THAT(rig.arbiter->attendance().at(lease_of(own)).callers, IsEmpty());
}

TEST_F(Loading, S8S15ExportsNoDlsymAndNoOtherLibrarysNames) {
  EXPECT_THAT(exports_of(kShims / "libcuda.so.1"),
              testing::Each(testing::ContainsRegex("^cu[A-Z]")));
  EXPECT_THAT(exports_of(kShims / "libnvidia-ml.so.1"), testing::Each(testing::StartsWith("nvml")));

  void* const own_dlsym = dlsym(RTLD_NEXT, "dlsym");
  ASSERT_NE(dlopen((share(1).libraries / "libcuda.so.1").c_str(), RTLD_NOW | RTLD_GLOBAL), nullptr);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "dlsym"), own_dlsym);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cudnnCreate"), nullptr);
  Dl_info curl{};
  ASSERT_NE(dladdr(dlsym(load_library("libcurl.so.4"), "curl_version"), &curl), 0);
  EXPECT_THAT(curl.dli_fname, HasSubstr("libcurl"));
}

TEST_F(Loading, S11NeedsNoLibstdcxxAndNoGlibcAfter228) {
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
    const std::string headers = must(host::run({"objdump", "--private-headers", kShims / name}));
    EXPECT_THAT(all_matches(headers, R"(NEEDED +(\S+))"),
                testing::Each(testing::ContainsRegex(
                    R"(^lib(c|dl|pthread)\.so\.[0-9]$|\.so\.driver$|^ld-linux)")));
    const auto versions = all_matches(headers, R"(0x\w+ 0x\w+ \d+ (\S+))");
    EXPECT_THAT(versions, Not(IsEmpty()));
    for (const std::string& version : versions)
      EXPECT_LE(must(Version::parse(version.substr(6))), (Version{2, 28})) << version;
  }
}

TEST_F(Loading, S11AProgramLinksAgainstItAndRunsOnGlibc228) {
  const host::Path root = fetched("old-glibc/x86_64-conda-linux-gnu/sysroot");
  NEEDS(root);
  const agent::Surroundings own = share(1);
  for (const auto& [name, stub] :
       {std::pair{"libcuda", kToolkit}, {"libnvidia-ml", fetched("nvml/targets/x86_64-linux")}}) {
    const host::Path real = own.libraries / fmt::format("driver/{}.so.driver", name);
    must(host::remove_tree(real));
    must(host::make_symlink(stub / fmt::format("lib/stubs/{}.so", name), real));
  }
  scratch.write(
      "program.c",
      "int cuInit(int), cuStreamQuery(void*), nvmlInit_v2(void), printf(const char*, ...);\n"
      "int main(void) { printf(\"%d %d %d\", cuInit(0), cuStreamQuery(0), nvmlInit_v2()); }\n");
  must(host::run({SUBLET_COMPILER, "--sysroot=" + root.native(), "-xc", scratch / "program.c",
                  "-xnone", "-nostdlib", root / "usr/lib64/Scrt1.o", root / "lib64/libc.so.6",
                  root / "usr/lib64/libc_nonshared.a", root / "usr/lib64/crti.o",
                  root / "usr/lib64/crtn.o", "-o", scratch / "program",
                  own.libraries / "libcuda.so.1", own.libraries / "libnvidia-ml.so.1"}));
  // NVIDIA's stubs answer that they are stubs, and that there is no driver.
  EXPECT_THAT(must(host::run({root / "lib64/ld-2.28.so", "--inhibit-cache", "--library-path",
                              fmt::format("{}:{}/lib64", own.libraries.native(), root.native()),
                              scratch / "program"})),
              testing::EndsWith("34 34 9"));
}

TEST_F(Loading, S12ResolvesByNameVersionAndFlags) {
  enter(share(1));
  void* const real = load_library(rig.bare.libraries / "libcuda.so.1");
  unsigned outcome = 0;
  const auto resolve = [&](const char* name, int version, uint64_t flags = 0) {
    void* found = &outcome;
    OK(cuGetProcAddress_v2, name, &found, version, flags, &outcome);
    return found;
  };
  EXPECT_EQ(resolve("cuCtxCreate", 3020), dlsym(library, "cuCtxCreate_v2"));
  EXPECT_EQ(resolve("cuCtxCreate", 12000), dlsym(library, "cuCtxCreate_v3"));
  EXPECT_EQ(resolve("cuCtxCreate", 13000), dlsym(library, "cuCtxCreate_v4"));
  EXPECT_EQ(resolve("cuLaunchKernel", 13000, 1), dlsym(library, "cuLaunchKernel"));
  EXPECT_EQ(resolve("cuLaunchKernel", 13000, 2), dlsym(library, "cuLaunchKernel_ptsz"));
  EXPECT_EQ(resolve("cuMemAlloc", 3020, 2), dlsym(library, "cuMemAlloc_v2"));
  EXPECT_EQ(resolve("cuGetProcAddress", 11030), dlsym(library, "cuGetProcAddress"));
  EXPECT_EQ(resolve("cuGetProcAddress", 12000), dlsym(library, "cuGetProcAddress_v2"));
  EXPECT_EQ(resolve("cuEventQuery", 2000), dlsym(real, "cuEventQuery"));
  EXPECT_EQ(resolve("cuMemAlloc", 2000), nullptr)
      << "the 32-bit ABI never goes to the wrapper of _v2";
  EXPECT_EQ(outcome, 2);
  EXPECT_EQ(resolve("", 0), nullptr);
  EXPECT_EQ(resolve("cuSomethingNew", 13000, 64), nullptr);
  EXPECT_EQ(outcome, 1);
  void* found = nullptr;
  EXPECT_EQ(CU(cuGetProcAddress_v2, "cuMemAlloc", &found, 99000, 0, nullptr), kInvalidValue);
}

TEST_F(Loading, S12TheRealCudartResolvesEverythingThroughIt) {
  NEEDS(kToolkit);
  std::set<std::string> variants = variants_in_headers();
  variants.insert("cuMemAlloc 14000 0");
  scratch.write("variants", text::join(std::vector(variants.begin(), variants.end()), "\n"));
  setenv("VARIANTS", (scratch / "variants").c_str(), 1);
  setenv("REQUESTS", "/dev/null", 1);
  const host::Path recorder = build_folder() / "tests/librecording-driver.so";
  agent::Surroundings own = share(1), bare{scratch / "bare"};
  must(host::make_folder(bare.libraries));
  must(host::make_symlink(recorder, bare.libraries / "libcuda.so.1"));
  must(host::remove_tree(own.libraries / "driver/libcuda.so.driver"));
  must(host::make_symlink(recorder, own.libraries / "driver/libcuda.so.driver"));

  // The requests, and who made them. cudart gives up afterwards, at the driver's private tables.
  const auto run = [&](agent::Surroundings& where) {
    const host::Path log = where.libraries / "requests";
    where.environment = {"VARIANTS=" + (scratch / "variants").native(), "REQUESTS=" + log.native()};
    EXPECT_THAT(refusal(host::run(where.command({"runtime", kToolkit / "lib"}))),
                HasSubstr("cudaMalloc: CUDA error 801"));
    const std::string lines = must(host::read_file(log));
    return std::pair(all_matches(lines, R"(^(.*) \S+$)"), all_matches(lines, R"( (\S+)$)"));
  };
  const auto [asked, askers] = run(bare);
  const auto [passed_on, passers] = run(own);
  EXPECT_GT(asked.size(), 400);
  EXPECT_THAT(askers, Contains(HasSubstr("libcudart")));
  EXPECT_THAT(passed_on, testing::IsSupersetOf(asked));
  EXPECT_THAT(passers, testing::Each(testing::StartsWith("libcuda.so")))
      << "none goes straight from cudart to the driver";

  void* const shim = load_library(own.libraries / "libcuda.so.1");
  const auto resolve = [&](void* library, const std::string& name, int version, uint64_t flags) {
    void* found = nullptr;
    OK(cuGetProcAddress_v2, name.c_str(), &found, version, flags, nullptr);
    return found;
  };
  size_t wrapped = 0;
  for (const std::string& request : asked) {
    const auto words = text::words(request);
    const std::string name(words[0]);
    const auto number = [&](size_t word) {
      return static_cast<int>(*text::to_integer(words[word]));
    };
    const auto wrapper = std::ranges::find_if(kWrapped, [&](const Declared& each) {
      return each.base() == name && each.version == number(3) &&
             is_per_thread(each.name.c_str()) == (number(4) == 1);
    });
    wrapped += wrapper == kWrapped.end() ? 0 : 1;
    EXPECT_TRUE(name == "-" || number(3) > 0) << request;
    EXPECT_EQ(resolve(shim, name, number(1), number(2)),
              wrapper == kWrapped.end()
                  ? resolve(load_library(recorder), name, number(1), number(2))
                  : dlsym(shim, wrapper->name.c_str()))
        << request;
  }
  EXPECT_GT(wrapped, 45);
  EXPECT_EQ(resolve(shim, "cuMemAlloc", 14000, 0),
            resolve(load_library(recorder), "cuMemAlloc", 14000, 0))
      << "an unknown ABI passes through";
}

TEST_F(Loading, EveryEntryPointInNvidiasHeadersIsExportedAndClassified) {
  NEEDS(kToolkit);
  const std::set<std::string> exported = exports_of(kShims / "libcuda.so.1");
  std::set<std::string> theirs = all_matches(must(host::read_file(kToolkit / "include/cuda.h")),
                                             R"(CUresult +CUDAAPI +(cu\w+) *\()");
  EXPECT_GT(theirs.size(), 500);
  theirs.merge(exports_of(kToolkit / "lib/stubs/libcuda.so"));
  const std::string list = must(host::read_file(checkout() / "shim/cuda/forwarded.txt"));
  const std::string rest = list.substr(list.find("\n# The rest"));
  const auto unclassified = text::words(rest);
  const std::regex suspect(
      "Alloc|Create|Launch|Load|Import|Instantiate|Upload|Map|Reserve|Retain|Register|Open|Bind|"
      "AddNode|Attach|Prefetch|Restore|Clone");
  const std::set<std::string> variants = variants_in_headers();
  for (const std::string& name : theirs) {
    if (name.starts_with("cudbg")) continue;
    // The header gives some functions only under a name that a macro replaces.
    EXPECT_THAT(exported, Contains(testing::AnyOf(name, name + "_v2")));
    EXPECT_FALSE(std::ranges::count(unclassified, name) > 0 && std::regex_search(name, suspect))
        << name << " is not classified";
  }
  for (const Declared& ours : kDeclared)
    EXPECT_THAT(variants, Contains(fmt::format("{} {} {:d}", ours.base(), ours.version,
                                               is_per_thread(ours.name.c_str()))))
        << ours.name;
  EXPECT_THAT(exports_of(kShims / "libnvidia-ml.so.1"),
              testing::IsSupersetOf(
                  exports_of(fetched("nvml/targets/x86_64-linux/lib/stubs/libnvidia-ml.so"))));
}

}  // namespace

}  // namespace sublet
