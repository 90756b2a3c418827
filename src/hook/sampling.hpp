#pragma once

namespace uthunk::hooks {

struct Listener;

// Has the listener's runs sampled if profiling is on, and else not.
void choose_sampling(Listener& listener);

} // namespace uthunk::hooks
