// The value types that the test content is repeated for.
#pragma once

#include "engine/world.hpp"

#include <string>

namespace sandbox {

struct FSandboxPlain {
    std::int32_t Count;
    std::uint8_t Bits; // bFirst and bSecond.
    bool bWhole;
    float Weight;
    FName Label;
    std::int64_t Hidden; // Not reflected.
    FVector Position;
    UObject* Target;
    std::uint8_t Color;
};

struct FSandboxOwning {
    FString Title;
    TArray<std::int32_t> Ids;
};

template <class T>
struct TestKind {
    std::string name; // As it appears in the names of functions and properties.
    std::string type; // For a Declarer.
};

template <class Visitor>
void for_each_test_kind(Visitor visit) {
    visit(TestKind<std::int8_t>{"Int8", "Int8"});
    visit(TestKind<std::int16_t>{"Int16", "Int16"});
    visit(TestKind<std::int32_t>{"Int", "Int"});
    visit(TestKind<std::int64_t>{"Int64", "Int64"});
    visit(TestKind<std::uint8_t>{"Byte", "Byte"});
    visit(TestKind<std::uint16_t>{"UInt16", "UInt16"});
    visit(TestKind<std::uint32_t>{"UInt32", "UInt32"});
    visit(TestKind<std::uint64_t>{"UInt64", "UInt64"});
    visit(TestKind<float>{"Float", "Float"});
    visit(TestKind<double>{"Double", "Double"});
    visit(TestKind<bool>{"Bool", "Bool"});
    visit(TestKind<std::uint8_t>{"ByteEnum", "Byte<ESandboxColor>"});
    visit(TestKind<std::uint8_t>{"Enum8", "Enum<ESandboxEnum8,Byte>"});
    visit(TestKind<std::int32_t>{"Enum32", "Enum<ESandboxEnum32,Int>"});
    visit(TestKind<std::int64_t>{"Enum64", "Enum<ESandboxEnum64,Int64>"});
    visit(TestKind<UObject*>{"Object", "Object*"});
    visit(TestKind<UObject*>{"Actor", "Actor*"});
    visit(TestKind<UObject*>{"Class", "Class<Object>"});
    visit(TestKind<FName>{"Name", "Name"});
    visit(TestKind<FString>{"String", "Str"});
    visit(TestKind<FVector>{"Vector", "Vector"});
    visit(TestKind<FSandboxPlain>{"Plain", "SandboxPlain"});
}

// The signatures that the native and the script functions share.
inline std::string echo_signature(const std::string& type) {
    return type + " Value -> " + type;
}

inline std::string copy_signature(const std::string& type) {
    return "in " + type + " In, out " + type + " Out";
}

inline std::string swap_signature(const std::string& type) {
    return "ref " + type + " A, ref " + type + " B";
}

} // namespace sandbox
