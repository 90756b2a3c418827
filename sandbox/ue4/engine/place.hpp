// A value that is reached by reflection, for engine code whose types a dump may have changed.
#pragma once

#include "ue4/engine/arguments.hpp"
#include "ue4/engine/world.hpp"

#include <functional>
#include <string>

namespace sandbox {

// A member that is missing, or is of another kind than the code expects, reads as zero and ignores writes.
struct Place {
    const FProperty* property = nullptr;
    Bytes address = nullptr;

    [[nodiscard]] bool is(Kind kind) const { return property != nullptr && kind_of(property) == kind; }
    [[nodiscard]] Place operator[](std::string_view member) const; // Of a struct.

    // Numbers of every kind, enums and bools.
    [[nodiscard]] double number() const;
    [[nodiscard]] int integer() const;
    [[nodiscard]] bool flag() const { return number() != 0; }
    void set_number(double value) const;
    void set_integer(std::int64_t value) const;

    // Strings, names, texts, and soft pointers and paths, as UTF-8.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] FName name() const;
    void set_text(std::string_view text) const;

    // A destroyed object reads as null, and one that does not fit the property is written as null.
    [[nodiscard]] UObject* object() const;
    [[nodiscard]] UClass* type() const;
    void set_object(UObject* value) const;

    // The first three members of a vector or a rotator.
    [[nodiscard]] FVector triple() const;
    void set_triple(FVector value) const;

    // Of an array.
    [[nodiscard]] int count() const;
    [[nodiscard]] Place item(int index) const;
    [[nodiscard]] Place append() const;
    [[nodiscard]] std::vector<UObject*> objects() const; // Without nulls.
    void remove(const UObject* object) const;

    // Of a set or a map. `fill` is given part 0, the key, and then a map's value. A key that is there stays.
    void add_element(const std::function<void(int part, Place place)>& fill) const;

    void assign(Place source) const; // If both have the same type.
    void clear() const;
};

Place member_in(const UStruct* type, const void* container, std::string_view name);
Place member_of(const UObject* object, std::string_view name); // The object may be null.

// For the built-in classes. False for null.
bool is_a(const UObject* object, std::string_view class_path);

// Through ProcessEvent, if the object has that function. The argument is for its first parameter.
void raise_event(UObject* object, std::string_view name, UObject* argument = nullptr);

// What the body of a native sees, once its parameters have been stepped and its result has been reset.
struct NativeCall {
    const UFunction* function;
    UObject* self;
    const Variables& arguments;
    Place result;

    [[nodiscard]] Place operator[](std::size_t index) const;
};
using NativeBody = void (*)(const NativeCall& call);

NativeFunction make_native(const UFunction* function, NativeBody body);

} // namespace sandbox
