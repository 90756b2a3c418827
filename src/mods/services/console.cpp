// From UE4 on, a console command reaches no reflected function. It passes UObject::ProcessConsoleExec of
// one object after the other, until one takes it.

#include "engine/in_use.hpp"
#include "engine/lookup.hpp"
#include "engine/strings.hpp"
#include "lua/core/objects.hpp"
#include "mods/host/messages.hpp"
#include "mods/services/services.hpp"
#include "os/memory.hpp"
#include "os/thread.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace uthunk::mods {
namespace {

// The result is a bool. Until the slot is confirmed, all of it is passed on.
using ConsoleExec = std::uintptr_t (*)(void* self, const char16_t* line, void* device, void* executor);

constexpr int slots_after_process_event = 3;
// In an FOutputDevice. MSVC lists the two overloads backwards, so both ABIs have the shorter one here.
constexpr int serialize_slot = 2;
constexpr std::uint8_t log_verbosity = 5;
constexpr std::u16string_view probe = u"uthunk_probe";

// A command, as one object is offered it.
struct Offer {
    void* receiver = nullptr;
    void* device = nullptr;
    void* executor = nullptr;
};

struct Console {
    std::mutex mutex;                                                              // of `originals`
    std::map<void**, ConsoleExec>& originals = *new std::map<void**, ConsoleExec>; // by their slots
    lua::State* listener = nullptr; // once the slot is confirmed
    bool has_seen_probe = false;
    Offer running;
} console;

int slot_number() {
    return engine::layout().slots.process_event + slots_after_process_event;
}

void** slot_of(const void* object) {
    return engine::load<void**>(object) + slot_number();
}

// A class that a mod has made may have a copy of a patched vtable, and then has its ancestor's function.
ConsoleExec original_of(void* receiver) {
    const std::lock_guard lock(console.mutex);
    auto found = console.originals.find(slot_of(receiver));
    for (engine::Struct type = engine::Object(receiver).type(); found == console.originals.end() && type;
         type = type.super()) {
        if (const engine::Object defaults = engine::Class(type).default_object()) {
            found = console.originals.find(slot_of(defaults.address()));
        }
    }
    return found != console.originals.end() ? found->second : [](void*, const char16_t*, void*, void*) {
        return std::uintptr_t{0};
    };
}

std::string narrow(const char16_t* text) {
    std::string utf8;
    engine::append_utf8(utf8, reinterpret_cast<const std::byte*>(text), std::u16string_view(text).size());
    return utf8;
}

class WideText {
public:
    explicit WideText(std::string_view utf8) { engine::make_string(&string_, utf8); }
    WideText(const WideText&) = delete;
    WideText& operator=(const WideText&) = delete;
    ~WideText() { engine::free_array(&string_); }

    [[nodiscard]] const char16_t* get() const {
        return string_.data != nullptr ? reinterpret_cast<const char16_t*>(string_.data) : u"";
    }

private:
    engine::TArray string_;
};

std::optional<bool> tell(const char* message, const char16_t* line, const Offer& offer) {
    std::optional<bool> verdict;
    const Offer outer = std::exchange(console.running, offer);
    try {
        console.listener->run_protected([&](lua_State* L) {
            push_receiver_function(L, message);
            lua::push_text(L, narrow(line));
            lua_call(L, 1, 1);
            verdict = lua_isnil(L, -1) ? std::nullopt : std::optional(lua_toboolean(L, -1) != 0);
        });
    } catch (const Error& error) {
        base::log(base::Level::error, fmt::format("in a console command: {}", error.what()));
    }
    console.running = outer;
    return verdict;
}

std::uintptr_t on_command(void* self, const char16_t* line, void* device, void* executor) {
    const ConsoleExec original = original_of(self);
    if (os::thread_token() != engine::current().game_thread) {
        return original(self, line, device, executor);
    }
    if (console.listener == nullptr) {
        std::array<char16_t, probe.size()> start{};
        if (os::try_read(reinterpret_cast<std::uintptr_t>(line), start.data(), sizeof start) &&
            std::u16string_view(start.data(), start.size()) == probe) {
            console.has_seen_probe = true;
            return 1;
        }
        return original(self, line, device, executor);
    }
    const engine::CountedCall keeps_receiver(1);
    const Offer offer{self, device, executor};
    const std::optional<bool> before = tell("command", line, offer);
    const bool handled = before == true || (original(self, line, device, executor) & 0xFF) != 0;
    return tell("command_done", line, offer).value_or(before.value_or(handled)) ? 1 : 0;
}

bool intercept(void** slot) {
    if (*slot == reinterpret_cast<void*>(on_command)) {
        return true;
    }
    const std::lock_guard lock(console.mutex);
    // A slot that another tool has patched since may lead here already.
    return !console.originals.emplace(slot, reinterpret_cast<ConsoleExec>(*slot)).second ||
           os::patch_pointer(slot, reinterpret_cast<void*>(on_command));
}

// A vtable belongs to a native class, and each of those has had its default object from the start.
void intercept_all_receivers() {
    std::vector<engine::Class> receivers;
    for (const char* name : {"GameViewportClient", "GameInstance", "PlayerController", "PlayerInput", "Pawn",
                             "HUD", "GameModeBase", "GameMode", "GameStateBase", "GameState", "GameSession",
                             "CheatManager", "PlayerCameraManager", "World"}) {
        if (const engine::Object type =
                engine::try_find(engine::Cast::class_object, fmt::format("/Script/Engine.{}", name))) {
            receivers.emplace_back(type);
        }
    }
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const engine::Object object = engine::live_object_at(index);
        if (object && object.is_template() && !object.is_loading() &&
            std::ranges::any_of(receivers,
                                [&](engine::Class type) { return object.type().derives_from(type); })) {
            intercept(slot_of(object.address()));
        }
    }
}

// connect_console(an object that gets commands, function that runs one) returns whether the command came by.
int connect_console(lua_State* L) {
    void** slot = slot_of(lua::check_object(L, 1).address());
    void* original = *slot;
    if (intercept(slot)) {
        lua_settop(L, 2);
        lua::push_text(L,
                       narrow(probe.data())); // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
        lua_pcall(L, 1, 0, 0);
    }
    if (console.has_seen_probe) {
        console.listener = &lua::State::of(L);
        intercept_all_receivers();
    } else {
        os::patch_pointer(slot, original);
        const std::lock_guard lock(console.mutex);
        console.originals.erase(slot);
    }
    lua_pushboolean(L, console.has_seen_probe ? 1 : 0);
    return 1;
}

// Returns the object that is being offered a command, and the executor. Both are nil for a test's command.
int command_context(lua_State* L) {
    lua::push_object(L, engine::Object(console.running.receiver));
    lua::push_object(L, engine::Object(console.running.executor));
    return 2;
}

// Does nothing outside a command.
int write_to_console(lua_State* L) {
    if (void* device = console.running.device) {
        const WideText text(lua::check_text(L, 1));
        const std::array<std::uint32_t, 3> no_category{};
        engine::virtual_function<void (*)(void*, const char16_t*, std::uint8_t, const void*, double)>(
            device, serialize_slot)(device, text.get(), log_verbosity, no_category.data(), -1.0);
    }
    return 0;
}

// An FOutputDevice that writes to the log.
struct LogDevice {
    using Virtual = bool (*)(void*, const char16_t*);

    LogDevice() {
        vtable = functions.data();
        functions.fill([](void*, const char16_t*) { return false; });
        functions[engine::destructor_slots] =
            functions[engine::destructor_slots + 1] = [](void*, const char16_t* text) {
                base::log(base::Level::info, narrow(text));
                return false;
            };
    }

    const Virtual* vtable = nullptr;
    std::array<std::byte, 8> settings{};
    std::array<Virtual, 16> functions{};
};

// console_exec(object, line, executor)
int console_exec(lua_State* L) {
    if (console.listener == nullptr) {
        fail("the game's console has not been reached, so ProcessConsoleExec is not known");
    }
    void* object = lua::check_object(L, 1).address();
    void* executor = lua::to_object(L, 3, 0).address();
    const WideText line(lua::check_text(L, 2));
    LogDevice device;
    intercept(slot_of(object)); // so that mods hear of it, whatever its class
    const auto exec = engine::virtual_function<ConsoleExec>(object, slot_number());
    lua_pushboolean(L, (exec(object, line.get(), &device, executor) & 0xFF) != 0 ? 1 : 0);
    return 1;
}

} // namespace

void add_console_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"connect_console", guarded<connect_console>},
                           {"command_context", guarded<command_context>},
                           {"write_to_console", guarded<write_to_console>},
                           {"console_exec", guarded<console_exec>}});
}

} // namespace uthunk::mods
