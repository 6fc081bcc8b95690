// What the layers above control/leases nearly all need, compiled once. No file may rely on it.
#pragma once

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "control/leases/lease.hpp"
#include "precompiled.hpp"
