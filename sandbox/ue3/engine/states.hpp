// States, probes and latent code. An object without a state frame is in no state and probes everything.
#pragma once

#include "ue3/engine/frame.hpp"

namespace sandbox::ue3 {

FStateFrame& state_frame(UObject* object); // Made on first use.

// None leaves the current state. State code starts at its first byte.
void goto_state(UObject* object, FName name);
FName state_name(UObject* object);
bool is_in_state(UObject* object, FName name);
void set_probe(UObject* object, FName name, bool enabled);

void exec_sleep(UObject* context, FFrame& stack, void* result);
void run_state_code(UObject* object, float delta_seconds);

} // namespace sandbox::ue3
