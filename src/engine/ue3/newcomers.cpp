#include "engine/ue3/newcomers.hpp"

#include "engine/reflection.hpp"

#include <algorithm>

namespace uthunk::engine::ue3 {
namespace {

constexpr std::size_t slots_in_turn = 2048;
constexpr std::size_t slots_per_comparison = 512;

} // namespace

void report_unseen_objects(void (*callback)(Object), Object in_use) {
    static auto& before = *new std::vector<void*>;
    static std::size_t turn = 0;
    const std::uint32_t seen = layout().marks.seen;
    const auto table = load<TArray>(layout().marks.objects);
    const std::span now(reinterpret_cast<void* const*>(table.data), static_cast<std::size_t>(table.count));
    before.resize(now.size());

    std::vector<Handle> found;
    bool reads_all = in_use && (in_use.flags() & seen) == 0;
    const auto look_at = [&](std::size_t slot) {
        before[slot] = now[slot];
        if (const Object object(now[slot]); object && (object.flags() & seen) == 0) {
            object.add_flags(seen);
            reads_all = reads_all || object.is(Cast::structure);
            found.push_back(object.handle());
        }
    };
    for (std::size_t first = 0; first < now.size(); first += slots_per_comparison) {
        const std::size_t count = std::min(slots_per_comparison, now.size() - first);
        if (!std::ranges::equal(now.subspan(first, count), std::span(before).subspan(first, count))) {
            for (std::size_t slot = first; slot < first + count; ++slot) {
                now[slot] != before[slot] ? look_at(slot) : void();
            }
        }
    }
    for (std::size_t step = 0; step < (reads_all ? now.size() : std::min(slots_in_turn, now.size()));
         ++step) {
        look_at(turn++ % now.size());
    }
    // The callback may make objects, and so move the table.
    for (const Handle& handle : found) {
        if (is_alive(handle)) {
            callback(Object(handle.object));
        }
    }
}

} // namespace uthunk::engine::ue3
