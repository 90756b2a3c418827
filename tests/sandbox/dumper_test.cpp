// What public SDK dumpers look for in a game. No dumper runs here: these restate their probes.
#include "view.hpp"

#include <gtest/gtest.h>

namespace view {
namespace {

void* engine_type(const std::string& name) {
    return object("/Script/Engine." + name);
}

void* core_type(const std::string& name) {
    return object("/Script/CoreUObject." + name);
}

void* target_of(const char* owner, const char* name, int position = 0) {
    return load(property(engine_type(owner), name), layout().property_size + position * 8);
}

TEST(Dumper, FindsItsClassProbes) {
    EXPECT_EQ(load<std::uint64_t>(engine_type("Actor"), layout().class_cast_flags), std::uint64_t{1} << 36);
    EXPECT_EQ(load<std::uint64_t>(core_type("Class"), layout().class_cast_flags), 0x29U);
    EXPECT_EQ(name_of(load(engine_type("PlayerController"), children)), "WasInputKeyJustReleased");
    EXPECT_EQ(name_of(load(engine_type("Controller"), children)), "UnPossess");
    EXPECT_EQ(load<int>(engine_type("PlayerController"), base_chain + 8), 3);
    EXPECT_EQ(load<int>(core_type("Struct"), properties_size), function_flags);
    EXPECT_EQ(name_of(load(core_type("Field"), layout().default_object)), "Default__Field");
    EXPECT_EQ(load(load(engine_type("ActorComponent"), layout().interfaces)),
              engine_type("Interface_AssetUserData"));
    EXPECT_EQ(load<int>(engine_type("ETraceTypeQuery"), layout().object_size + (since(5, 7) ? 0x28 : 0x20)),
              0x22);
    const auto flags = [](const std::string& name) {
        return load<unsigned>(engine_type("PlayerController:" + name), function_flags) & ~2U;
    };
    EXPECT_EQ(flags("WasInputKeyJustPressed"), 0x54020401U);
    EXPECT_EQ(flags("ToggleSpeaking"), 0x20600U);
    EXPECT_EQ(flags("SwitchLevel"), 0x20600U);
}

// It takes the first word of a property that is 1 for ArrayDim.
TEST(Dumper, FindsNoOneBeforeArrayDim) {
    for (int offset = layout().field_name + 8; offset < layout().array_dim; offset += 4) {
        EXPECT_NE(load<int>(property(core_type("Guid"), "A"), offset), 1) << offset;
    }
}

TEST(Dumper, FindsALevelsActors) {
    void* level = object("/Game/Sandbox/Map.Map:PersistentLevel");
    const auto actors = load<Array>(member(level, "OwningWorld"), -0x20);
    ASSERT_GT(actors.count, 0);
    EXPECT_EQ(load(load(actors.data), object_outer), level);
    EXPECT_LE(at(level, layout().object_size + load<int>(engine_type("URL"), properties_size)),
              at(member(level, "OwningWorld"), -0x20));
}

TEST(Dumper, FindsItsPropertyProbes) {
    const auto field_mask = [](const char* owner, const char* name) {
        return load<std::uint8_t>(property(engine_type(owner), name), bool_members + 3);
    };
    EXPECT_EQ(field_mask("Engine", "bIsOverridingSelectedColor"), 0xFF);
    EXPECT_EQ(field_mask("Engine", "bEnableOnScreenDebugMessagesDisplay"), 2);
    EXPECT_EQ(field_mask("PlayerController", "bAutoManageActiveCameraTarget"), 0xFF);
    EXPECT_EQ(load<std::uint64_t>(property(core_type("Color"), "R"), layout().property_flags),
              0x0018001041000205U);
    EXPECT_EQ(target_of("ActorComponent", "CreationMethod", 1), engine_type("EComponentCreationMethod"));
    EXPECT_EQ(target_of("Pawn", "AutoPossessAI", 1), engine_type("EAutoPossessAI"));
    EXPECT_EQ(target_of("Controller", "PlayerState"), engine_type("PlayerState"));
    EXPECT_EQ(target_of("Controller", "Pawn"), engine_type("Pawn"));
    EXPECT_EQ(target_of("World", "PersistentLevel"), engine_type("Level"));
    EXPECT_NE(target_of("LevelCollection", "Levels"), nullptr);
    EXPECT_NE(target_of("UserDefinedEnum", "DisplayNameMap", 1), nullptr);
    EXPECT_EQ(load<int>(property(engine_type("PlayerStart"), "PlayerStartTag"), element_size),
              layout().name_size);
}

// `test dword [register + FunctionFlags], flag`
bool tests_flag(const void* code, int length, std::uint32_t flag) {
    for (int i = 0; i < length; ++i) {
        if (load<std::uint8_t>(code, i) == 0xF7 && load<int>(code, i + 2) == function_flags &&
            load<std::uint32_t>(code, i + 6) == flag) {
            return true;
        }
    }
    return false;
}

TEST(Dumper, TakesTheRightSlotForProcessEvent) {
    void* vtable = load(object_in(item(0)));
    const auto matches = [&](std::ptrdiff_t index) {
        return tests_flag(load(vtable, index * 8), 0x400, native_flag) &&
               tests_flag(load(vtable, index * 8), 0xF00, 0x400000);
    };
    for (int i = 0; i <= layout().process_event_slot; ++i) {
        EXPECT_EQ(matches(i), i == layout().process_event_slot) << i;
    }
}

#ifdef _WIN32
extern "C" const char __ImageBase[];

// What the 32-bit displacement at this place refers to, if it ends its instruction.
const char* relative_target(const char* place) {
    return place + 4 + load<int>(place);
}

// The code section comes first.
std::string_view image_code() {
    const char* header = __ImageBase + load<int>(__ImageBase, 0x3C);
    return {__ImageBase + load<int>(header, 0x2C), load<unsigned>(header, 0x1C)};
}

TEST(Dumper, FindsTheNamePoolByItsConstructor) {
    const std::string_view code = image_code();
    int found = 0;
    for (std::size_t i = 0; (i = code.find("\x48\x8D\x0D", i)) != code.npos; ++i) {
        if (code[i + 7] == '\xE8' && relative_target(&code[i + 3]) == sandbox::facts().name_pool) {
            const std::string_view callee(relative_target(&code[i + 8]), 0x50);
            const std::size_t lea = callee.find("\x48\x8D\x0D");
            found += callee.find("\xFF\x15") < lea && lea != callee.npos &&
                     std::string_view(relative_target(&callee[lea + 3]), 12) == "ByteProperty";
        }
    }
    EXPECT_EQ(found, since(4, 23) ? 1 : 0);
}

TEST(Dumper, CanCallAppendStringOnABufferOfItsOwn) {
    const std::string_view code = image_code();
    const std::size_t site = code.find("\x48\x8D\x50\x18\x48\x8D\x48\x08\xE8");
    ASSERT_NE(site, code.npos);
    ASSERT_STREQ(relative_target(&code[site - 4]), "ForwardShadingQuality_");
    char16_t buffer[1024];
    Array text{buffer, 0, 1024};
    const Name wanted = name("Appended_7");
    reinterpret_cast<void (*)(const Name*, Array*)>(const_cast<char*>(relative_target(&code[site + 9])))(
        &wanted, &text);
    EXPECT_EQ(text.data, buffer);
    EXPECT_EQ(read_string(&text), "Appended_7");
}

TEST(Dumper, SeesAsManyObjectsAndNamesAsAGameHas) {
    ASSERT_GT(load<int>(sandbox::facts().object_array), 0x800); // The permanent range.
    int classes = 0;
    for (int i = 0; i < 0x100; ++i) {
        classes += load<int>(object_in(item(i)), object_flags) == 0x43;
    }
    EXPECT_GT(classes, 0xA0);
    EXPECT_EQ(load<int>(object_in(item(1)), object_flags), 0x43);
    EXPECT_EQ(load<Name>(sandbox::facts().engine, object_name).id >> 16, since(4, 23) ? 1U : 0U);
}
#endif

} // namespace
} // namespace view
