#include "engine/ue3/clock.hpp"

#include "engine/lookup.hpp"

#include <chrono>

namespace uthunk::engine::ue3 {
namespace {

// A property of one of the engine's own classes, which are never unloaded.
class Member {
public:
    Member(std::string_view owner, std::string_view name) : owner_(try_find(Cast::class_object, owner)) {
        property_ = owner_.find_property(name);
    }

    // Zero if the game or the object lacks it.
    template <class T>
    [[nodiscard]] T of(void* object) const {
        const bool has_it = property_ && property_.element_size() == sizeof(T) && object != nullptr &&
                            Object(object).type().derives_from(owner_);
        return has_it ? load<T>(object, property_.offset()) : T{};
    }

private:
    Struct owner_;
    Property property_;
};

} // namespace

float frame_seconds(Object viewport) {
    static const Member players("Engine.Engine", "GamePlayers");
    static const Member controller("Engine.Player", "Actor");
    static const Member world_info("Engine.Actor", "WorldInfo");
    static const Member delta("Engine.WorldInfo", "DeltaSeconds");
    static const Member dilation("Engine.WorldInfo", "TimeDilation");
    using Clock = std::chrono::steady_clock;
    static Clock::time_point last = Clock::now();
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<float> elapsed = now - std::exchange(last, now);

    const auto list = players.of<TArray>(viewport.outer().address());
    void* world =
        world_info.of<void*>(controller.of<void*>(list.count > 0 ? load<void*>(list.data) : nullptr));
    const auto seconds = delta.of<float>(world);
    const auto factor = dilation.of<float>(world);
    return seconds <= 0 ? elapsed.count() : factor > 0 ? seconds / factor : seconds;
}

} // namespace uthunk::engine::ue3
