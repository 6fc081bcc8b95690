// The fields of Kubernetes's objects that Sublet reads, under Kubernetes's own names.
#pragma once

#include "base/shape.hpp"

namespace sublet::connectors::kube {

using TextMap = std::map<std::string, std::string>;

struct Owner {
  std::string kind;
};
SUBLET_RECORD(Owner, kind)

struct Metadata {
  std::string name, namespace_, uid;
  TextMap labels, annotations;
  std::vector<Owner> ownerReferences;
  std::optional<std::string> deletionTimestamp;
};
SUBLET_RECORD(Metadata, name, namespace_, uid, labels, annotations, ownerReferences,
              deletionTimestamp)

struct Object {
  Metadata metadata;
};
SUBLET_RECORD(Object, metadata)

struct Variable {
  std::string name, value;
};
SUBLET_RECORD(Variable, name, value)

struct SecurityContext {
  bool privileged = false;
};
SUBLET_RECORD(SecurityContext, privileged)

struct Resources {
  TextMap limits;
  std::vector<Variable> claims;
};
SUBLET_RECORD(Resources, limits, claims)

struct Container {
  std::string name, image;
  std::vector<std::string> command, args;
  std::vector<Variable> env;
  Resources resources;
  SecurityContext securityContext;
};
SUBLET_RECORD(Container, name, image, command, args, env, resources, securityContext)

struct PodSpec {
  std::vector<Container> containers, initContainers, ephemeralContainers;
};
SUBLET_RECORD(PodSpec, containers, initContainers, ephemeralContainers)

struct ContainerState {
  std::optional<RawJson> running;
};
SUBLET_RECORD(ContainerState, running)

struct ContainerStatus {
  std::string name, containerID;
  ContainerState state;
};
SUBLET_RECORD(ContainerStatus, name, containerID, state)

struct PodStatus {
  std::string phase;
  std::vector<ContainerStatus> containerStatuses, initContainerStatuses, ephemeralContainerStatuses;
};
SUBLET_RECORD(PodStatus, phase, containerStatuses, initContainerStatuses,
              ephemeralContainerStatuses)

struct Pod {
  bool has_ended() const { return status.phase == "Succeeded" || status.phase == "Failed"; }

  Metadata metadata;
  PodSpec spec;
  PodStatus status;
};
SUBLET_RECORD(Pod, metadata, spec, status)

struct Attribute {
  std::string string;
};
SUBLET_RECORD(Attribute, string)

struct Attributes {
  std::map<std::string, Attribute> attributes;
};
SUBLET_RECORD(Attributes, attributes)

struct SliceDevice {
  std::string name;
  std::map<std::string, Attribute> attributes;
  Attributes basic;  // Where v1beta1 has them.
};
SUBLET_RECORD(SliceDevice, name, attributes, basic)

struct SliceSpec {
  std::string driver;
  Variable pool;
  std::vector<SliceDevice> devices;
};
SUBLET_RECORD(SliceSpec, driver, pool, devices)

struct ResourceSlice {
  SliceSpec spec;
};
SUBLET_RECORD(ResourceSlice, spec)

}  // namespace sublet::connectors::kube
