#include "ue4/engine/console.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/world.hpp"

#include <cstdlib>

namespace sandbox {

union DeviceSlot {
    void (*unused)() = unimplemented_virtual;
    void (*serialize)(FOutputDevice*, const char16_t* text, std::uint8_t verbosity, const FName& category);
    void (*serialize_at)(FOutputDevice*, const char16_t* text, std::uint8_t verbosity, const FName& category,
                         double time);
};

struct FOutputDevice {
    const DeviceSlot* vptr;
    bool bSuppressEventTag = false;
    bool bAutoEmitLineTerminator = true;
};

namespace {

// MSVC lays overloads out in reverse.
constexpr int serialize_slot = abi_slot(is_windows ? 2 : 1);
constexpr int serialize_at_slot = abi_slot(is_windows ? 1 : 2);
constexpr std::uint8_t log_verbosity = 5;

Immortal<std::u16string> output;

void serialize(FOutputDevice* /*self*/, const char16_t* text, std::uint8_t /*verbosity*/,
               const FName& /*category*/) {
    output->append(text).push_back(u'\n');
}

void serialize_at(FOutputDevice* self, const char16_t* text, std::uint8_t verbosity, const FName& category,
                  double /*time*/) {
    serialize(self, text, verbosity, category);
}

constexpr auto console_vtable = [] {
    VTable<DeviceSlot, 12> table;
    table[serialize_slot] = {.serialize = serialize};
    table[serialize_at_slot] = {.serialize_at = serialize_at};
    return table;
}();

void print(FOutputDevice& device, const std::u16string& text) {
    device.vptr[serialize_slot].serialize(&device, text.c_str(), log_verbosity, {});
}

std::u16string_view take_word(std::u16string_view& rest, bool all = false) {
    rest.remove_prefix(std::min(rest.find_first_not_of(u' '), rest.size()));
    const std::u16string_view word = all ? rest : rest.substr(0, rest.find(u' '));
    rest.remove_prefix(word.size());
    return word;
}

bool parse_argument(const Variable& parameter, std::u16string_view word) {
    switch (kind_of(parameter.property)) {
    case Kind::Str:
        *at<FString>(parameter.address, 0) = FString(word);
        return true;
    case Kind::Int:
        *at<std::int32_t>(parameter.address, 0) = std::atoi(to_utf8(word).c_str());
        return true;
    case Kind::Float:
        *at<float>(parameter.address, 0) = std::strtof(to_utf8(word).c_str(), nullptr);
        return true;
    case Kind::Bool:
        static_cast<const FBoolProperty*>(parameter.property)
            ->set(parameter.address, word == u"1" || word == u"true");
        return true;
    default:
        return false;
    }
}

} // namespace

// Calls the exec function that the first word names. A string that is its last parameter takes the rest.
bool object_console_exec(UObject* self, const char16_t* line, FOutputDevice& device, UObject* /*executor*/) {
    constexpr std::size_t longest_name = 1023;
    std::u16string_view rest = line;
    const std::u16string_view name = take_word(rest);
    UFunction* function =
        name.size() <= longest_name ? find_function(self->ClassPrivate, make_name(name)) : nullptr;
    if (function == nullptr || (function->FunctionFlags & FUNC_Exec) == 0) {
        return false;
    }
    const ParameterBlock block(function);
    for (const Variable& parameter : block.parameters) {
        if (!parse_argument(parameter, take_word(rest, &parameter == &block.parameters.back()))) {
            print(device, u"Bad or missing property for '" + std::u16string(name) + u"'");
            return true;
        }
    }
    self->ProcessEvent(function, block.data);
    return true;
}

void run_console_command(UObject* controller, const FString& line) {
    FOutputDevice device{console_vtable.slots};
    const std::u16string text(line.view());
    const auto find = [](const UObject* owner, const char* name) {
        return FWeakObjectPtr::to(member_of(owner, name).object());
    };
    const FWeakObjectPtr pawn = find(controller, "Pawn");
    const FWeakObjectPtr mode = find(GWorld, "AuthorityGameMode");
    const FWeakObjectPtr viewport = find(is_local_controller(controller) ? GEngine : nullptr, "GameViewport");
    const std::vector chain = controller != nullptr
                                  ? std::vector{viewport, FWeakObjectPtr::to(controller), pawn, mode,
                                                find(controller, "CheatManager")}
                                  : std::vector{mode, FWeakObjectPtr::to(game_instance())};
    for (const FWeakObjectPtr& weak : chain) {
        if (UObject* object = weak.get();
            object != nullptr &&
            object->vptr[console_exec_slot].console_exec(object, text.c_str(), device, pawn.get())) {
            return;
        }
    }
    print(device, u"Command not recognized: " + text);
}

bool opens_console(FName key) {
    const Place keys =
        member_of(default_object(require<UClass>("/Script/Engine.InputSettings")), "ConsoleKeys");
    bool is_listed = false;
    for (int i = 0; i < keys.count(); ++i) {
        is_listed = is_listed || keys.item(i)["KeyName"].name() == key;
    }
    return is_listed &&
           member_of(member_of(GEngine, "GameViewport").object(), "ViewportConsole").object() != nullptr;
}

FString take_console_output() {
    return FString(std::exchange(output.value, {}));
}

} // namespace sandbox
