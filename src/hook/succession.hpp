#pragma once

#include "engine/reflection.hpp"

#include <map>

namespace uthunk::hooks {

// Classes and objects have been replaced. Each hook goes to the function of its name in the new class, and
// its filter to the new object or class. It logs those that cannot. Game thread only.
void follow_successors(const std::map<const void*, engine::Object>& successors);

} // namespace uthunk::hooks
