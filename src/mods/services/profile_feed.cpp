// The profiler, frame by frame, for the inspector's plot.

#include "base/profile.hpp"
#include "mods/host/instruments.hpp"
#include "mods/services/services.hpp"

#include <algorithm>
#include <set>

namespace uthunk::mods {
namespace {

using base::Profile;

constexpr std::uint64_t most_frames_at_once = 40;

void append_integer(lua_State* L, lua_Integer number) {
    lua_pushinteger(L, number);
    lua_rawseti(L, -2, static_cast<lua_Integer>(lua_rawlen(L, -2)) + 1);
}

int set_profiling(lua_State* L) {
    profile_for_client(lua_toboolean(L, 1) != 0);
    return 0;
}

void push_frame(lua_State* L, const Profile::Frame& frame) {
    lua_createtable(L, 2 + 2 * static_cast<int>(frame.costly.size()), 0);
    append_integer(L, frame.length.count());
    append_integer(L, frame.in_rows.count());
    for (const auto& [row, time] : frame.costly) {
        append_integer(L, static_cast<lua_Integer>(row->number));
        append_integer(L, time.count());
    }
}

// profiled_frames(the last frame that the caller has, or nil) returns nothing while the profiler is off. Each
// frame is its length, the time in all rows, and pairs of a row's number and its time, in nanoseconds.
int profiled_frames(lua_State* L) {
    const Profile* profile = Profile::running();
    if (profile == nullptr) {
        return 0;
    }
    const std::uint64_t oldest = profile->frames - profile->recent_frames.size();
    const std::uint64_t first =
        lua_isnoneornil(L, 1)
            ? profile->frames
            : std::clamp(static_cast<std::uint64_t>(lua::check_integer(L, 1)), oldest, profile->frames);
    const std::uint64_t end = std::min(profile->frames, first + most_frames_at_once);
    std::set<const Profile::Row*> rows;
    lua_createtable(L, 0, 4);
    lua::set_field(L, "last", static_cast<lua_Integer>(end));
    lua::set_field(L, "newest", static_cast<lua_Integer>(profile->frames));
    lua_newtable(L);
    for (std::uint64_t number = first; number < end; ++number) {
        const Profile::Frame& frame = profile->recent_frames[number - oldest];
        push_frame(L, frame);
        lua_rawseti(L, -2, static_cast<lua_Integer>(number - first) + 1);
        std::ranges::transform(frame.costly, std::inserter(rows, rows.end()),
                               [](const auto& it) { return it.first; });
    }
    lua_setfield(L, -2, "frames");
    lua_newtable(L);
    for (lua_Integer count = 0; const Profile::Row* row : rows) {
        lua_createtable(L, 0, 3);
        lua::set_field(L, "number", static_cast<lua_Integer>(row->number));
        lua::set_field(L, "mod", row->owner);
        lua::set_field(L, "what", row->what);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "rows");
    return 1;
}

} // namespace

void add_profile_functions(lua_State* L) {
    lua::set_functions(L, {{"set_profiling", lua::guarded<set_profiling>},
                           {"profiled_frames", lua::guarded<profiled_frames>}});
}

} // namespace uthunk::mods
