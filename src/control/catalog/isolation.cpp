#include "control/catalog/isolation.hpp"

namespace sublet::control::catalog {
namespace {

using protocol::Isolation;
using protocol::IsolationTerms;

IsolationTerms gpu_terms(Isolation isolation) {
  const std::string in_turns = "Your share of the GPU's time, in turns";
  const std::string one_card = "The GPU's caches, copy engines and faults";
  switch (isolation) {
    case Isolation::mig:
      return {"A hardware partition of a GPU, with up to six neighbours.",
              {"Your partition's memory, compute, caches and faults"},
              {"The GPU's power, clocks and PCIe link"}};
    case Isolation::enforced:
      return {"Part of a GPU, with up to seven neighbours. The driver caps each one's memory.",
              {"Your share of GPU memory", in_turns},
              {one_card, "Managed memory, which the driver does not cap"}};
    case Isolation::cooperative:
      return {
          "Part of a GPU, with up to seven neighbours. One who overruns is found and ended, "
          "but can fail your allocations until then.",
          {"Your share of GPU memory, kept by software", in_turns},
          {one_card}};
    case Isolation::team:
      return {
          "Part of a GPU that only your organisation uses. Your pods' kernels run side by side.",
          {"The GPU, among your organisation's pods", "Each pod's share of GPU memory"},
          {"With your other pods on it: GPU faults, compute and /dev/shm"}};
    case Isolation::dedicated:
      break;
  }
  return {"Whole GPUs, in a container on a server that other customers may use too.",
          {"Each GPU and all of its memory"}};
}

}  // namespace

IsolationTerms terms_of(const Offer& offer) {
  if (offer.product == protocol::Product::metal)
    return {"A whole server, with no software of the operator's on it.",
            {"Every GPU, CPU and drive, and all of its RAM", "Its kernel and GPU driver",
             "Its network port and address"},
            {"The data centre's switches and uplink"}};
  if (offer.product == protocol::Product::vm) {
    IsolationTerms terms{"Whole GPUs, in a virtual machine.",
                         {"Each GPU and all of its memory", "Your kernel and GPU driver",
                          "Your share of CPU time and RAM", "Your disk space and network address"}};
    (offer.one_tenant_per_host ? terms.yours_alone : terms.shared)
        .emplace_back("The server's hypervisor, CPU cores and caches, drives and network link");
    return terms;
  }
  const Isolation isolation = offer.isolation;
  IsolationTerms terms = gpu_terms(isolation);
  terms.yours_alone.insert(terms.yours_alone.end(),
                           {"Your share of CPU time and RAM",
                            "Your disk space, files and processes", "Your network address"});
  terms.shared.insert(terms.shared.end(), {"The server's kernel and GPU driver",
                                           "CPU cores and caches, and PCIe and NVLink switches",
                                           "The server's drives and network link"});
  return terms;
}

}  // namespace sublet::control::catalog
