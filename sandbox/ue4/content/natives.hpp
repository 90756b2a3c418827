// Natives whose bodies go by reflection, so that they fit whatever layouts a dump gives their types.
#pragma once

#include "ue4/content/content.hpp"
#include "ue4/engine/place.hpp"

namespace sandbox {

using Call = const NativeCall&;

constexpr std::uint32_t static_getter = static_callable | FUNC_BlueprintPure;
constexpr std::uint32_t virtual_getter = pure_getter & ~FUNC_Final;
constexpr std::uint32_t script_event = FUNC_Event | FUNC_Public | FUNC_BlueprintEvent;

struct Native {
    const char* name;
    std::uint32_t flags;
    const char* signature;
    NativeBody body;
    bool is_in_version = true; // If not, it serves only a dump that has the function.
};

// Adds them to the class that is open.
void declare_natives(Declarer& declare, std::initializer_list<Native> natives);

// The bodies of SetFoo and GetFoo, for the member Foo.
void set_namesake(Call call);
void get_namesake(Call call);

} // namespace sandbox
