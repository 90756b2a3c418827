#pragma once

// The hooks of bodies.lua in C++. Each takes an EngineDrone, and is then the implementation `cpp`, or a
// ModelDrone, and then says what any implementation must leave behind.

#include "bodies/drones.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace uthunk::bench {

inline Vector operator+(const Vector& a, const Vector& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator-(const Vector& a, const Vector& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vector operator*(const Vector& a, double scale) {
    return {a.x * scale, a.y * scale, a.z * scale};
}

inline double length_of(const Vector& a) {
    return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z);
}

// What the Lua bodies have in upvalues.
struct ModMemory {
    explicit ModMemory(std::span<void* const> drones)
        : timers(static_cast<std::size_t>(engine::object_count())), velocities(timers.size()) {
        for (double number = 0; void* drone : drones) {
            timers[EngineDrone(drone).index()] = period * number++ / static_cast<double>(drones.size());
        }
    }

    [[nodiscard]] double sum() const {
        return std::accumulate(timers.begin(), timers.end(), static_cast<double>(count));
    }

    double period = 0.5;
    double healing = 2;
    double speed = 300;
    Vector beacon{500, 900, 10};
    Vector goal{5000, 2000, 300};
    std::int64_t count = 0;
    // Both by the object's index.
    std::vector<double> timers;
    std::vector<Vector> velocities;
};

// The last parameter is the hooked function's own.
namespace body {

inline constexpr auto empty = [](auto&, ModMemory&, float&) {};

inline constexpr auto guard = [](auto& drone, ModMemory&, float&) {
    if (drone.health() < 50) {
        drone.health() = 100;
    }
};

inline constexpr auto args = [](auto&, ModMemory& mod, float& amount) {
    amount /= 2;
    ++mod.count;
};

inline constexpr auto regen = [](auto& drone, ModMemory& mod, float& seconds) {
    double& elapsed = mod.timers[drone.index()];
    elapsed += seconds;
    if (elapsed > mod.period) {
        elapsed = 0;
    }
    drone.health() = static_cast<float>(std::min(100.0, drone.health() + mod.healing * seconds));
};

inline constexpr auto nested_struct = [](auto& drone, ModMemory&, float&) { drone.tick_interval() *= 0.5F; };

inline constexpr auto distance = [](auto& drone, ModMemory& mod, float&) {
    drone.time_dilation() = length_of(mod.beacon - drone.location()) > 1000 ? 0.5F : 1.0F;
};

inline constexpr auto move = [](auto& drone, ModMemory&, float& seconds) {
    const Vector here = drone.location();
    drone.move_to({here.x + seconds, here.y, here.z}, false);
};

inline constexpr auto tags = [](auto& drone, ModMemory& mod, float&) {
    if (drone.is_enemy() || drone.tag_count() > 3 || drone.is_pawn()) {
        ++mod.count;
    }
};

template <bool divides>
inline constexpr auto steering = [](auto& drone, ModMemory& mod, float& seconds) {
    const Vector here = drone.location();
    const Vector way = mod.goal - here;
    const double length = length_of(way);
    const Vector heading = length <= 1e-4 ? Vector{}
                           : divides      ? Vector{way.x / length, way.y / length, way.z / length}
                                          : way * (1 / length);
    Vector& velocity = mod.velocities[drone.index()];
    velocity = velocity + (heading * mod.speed - velocity) * std::min(4.0 * seconds, 1.0);
    drone.move_to(velocity * seconds + here, true);
};

} // namespace body
} // namespace uthunk::bench
