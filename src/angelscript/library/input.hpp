#pragma once

// Input bindings. A component's own list is not reflected, so each frame input.as asks the player's
// controller about each of these.

#include "engine/reflection.hpp"

#include <map>

namespace uthunk::angelscript {

struct Program;

struct InputBinding {
    engine::Handle component;
    std::string poll; // the function of input.as that serves its kind
    engine::FName name;
    engine::Handle action; // unset unless it is Enhanced Input's
    int event = 0;
    engine::Handle target;
    engine::FName function;
    int state = 0; // what `poll` remembers from the last frame
    std::uint64_t failures = 0;
};

struct Input {
    std::vector<std::shared_ptr<InputBinding>> bindings;
    std::vector<std::pair<engine::Handle, engine::Handle>> pushed; // components, each with its controller
};

void poll_input(Program& program);
// After a full reload.
void move_input(Input& input, const std::map<const void*, engine::Object>& successors);

} // namespace uthunk::angelscript
