#pragma once

// The engine's objects, by plain pointers that are valid until it frees them. Header-only, for embedders and
// for native mods alike. Use it on the game thread. Failures throw uthunk::Error.

#include "uthunk/abi.h"
#include "uthunk/error.hpp"
#include "uthunk/flags.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Each mod, and each load of it, has its own.
#ifdef _WIN32
#define UTHUNK_LOCAL
#else
#define UTHUNK_LOCAL __attribute__((visibility("hidden")))
#endif

namespace uthunk {

struct UClass;
struct UFunction;

namespace detail {

UTHUNK_LOCAL inline const uthunk_api* api_table = nullptr;

inline const uthunk_api& api() {
    if (api_table == nullptr) {
        throw Error("uthunk is not attached to an engine: call uthunk::attach() first");
    }
    return *api_table;
}

inline void check(const char* failure) {
    if (failure != nullptr) {
        throw Error(failure);
    }
}

// Calls an entry whose last argument gets its result.
template <class T, class Entry, class... Arguments>
T* get(Entry uthunk_api::* entry, Arguments... arguments) {
    void* result = nullptr;
    check((api().*entry)(arguments..., &result));
    return static_cast<T*>(result);
}

inline std::string read_text(int kind, const void* value) {
    const char* text = nullptr;
    std::size_t size = 0;
    check(api().read_text(kind, value, &text, &size));
    return {text, size};
}

struct RawArray {
    void* data = nullptr;
    std::int32_t count = 0;
    std::int32_t capacity = 0;
};

} // namespace detail

/// The engine's string, as it lies in a parameter struct or an object.
class FString {
public:
    FString() = default;
    FString(std::string_view utf8) {
        detail::check(detail::api().write_text(UTHUNK_STRING, this, utf8.data(), utf8.size()));
    }
    FString(const char* utf8) : FString(std::string_view(utf8)) {}
    FString(const std::string& utf8) : FString(std::string_view(utf8)) {}
    FString(const FString& other) {
        detail::check(detail::api().write_array(this, other.units_.data,
                                                static_cast<std::size_t>(other.units_.count), 2, 2));
    }
    FString(FString&& other) noexcept : units_(std::exchange(other.units_, {})) {}
    FString& operator=(FString other) noexcept {
        std::swap(units_, other.units_);
        return *this;
    }
    ~FString() {
        if (units_.data != nullptr) {
            detail::api_table->free_array(this);
        }
    }

    [[nodiscard]] std::string str() const { return detail::read_text(UTHUNK_STRING, this); }

private:
    detail::RawArray units_;
};

/// Copies of an FName and of an FText's display string, whose sizes differ between games.
struct Name {
    std::string text;
};
struct Text {
    std::string text;
};

namespace detail {

// How a C++ type stands for an engine value. This one lies in the engine's memory as it is.
template <class T>
struct Codec {
    using Plain =
        typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
    using Bytes = std::array<std::byte, sizeof(T)>; // NOLINT(bugprone-sizeof-expression): T may be a pointer
    // UE3 may align to 4 bytes only, so what is wider is copied.
    static constexpr bool in_place = !std::is_trivially_copyable_v<T> || alignof(T) <= 4;
    static constexpr uthunk_value value{std::is_same_v<T, bool>           ? UTHUNK_BOOL
                                        : std::is_pointer_v<T>            ? UTHUNK_POINTER
                                        : std::is_same_v<T, FString>      ? UTHUNK_STRING
                                        : std::is_floating_point_v<T>     ? UTHUNK_FLOATING
                                        : std::is_signed_v<Plain>         ? UTHUNK_SIGNED
                                        : std::is_unsigned_v<Plain>       ? UTHUNK_UNSIGNED
                                        : std::is_trivially_copyable_v<T> ? UTHUNK_PLAIN_STRUCT
                                                                          : UTHUNK_OWNING_STRUCT,
                                        0, 0,
                                        sizeof(T)}; // NOLINT(bugprone-sizeof-expression): T may be a pointer
    static_assert(!std::is_pointer_v<T> || std::is_class_v<std::remove_pointer_t<T>>,
                  "only objects go by pointer");

    static std::conditional_t<in_place, T&, T> load(void* place) {
        if constexpr (in_place) {
            return *static_cast<T*>(place);
        } else {
            return std::bit_cast<T>(*static_cast<Bytes*>(place));
        }
    }
    static void store(void* place, T given) {
        if constexpr (in_place) {
            load(place) = std::move(given);
        } else {
            *static_cast<Bytes*>(place) = std::bit_cast<Bytes>(given);
        }
    }
};

template <>
struct Codec<void> {
    static constexpr uthunk_value value{UTHUNK_VOID, 0, 0, 0};
};

template <class T, std::uint8_t kind>
struct TextCodec {
    static constexpr bool in_place = false;
    static constexpr uthunk_value value{kind, 0, 0, 0};

    static T load(void* place) { return T{read_text(kind, place)}; }
    static void store(void* place, const T& given) {
        if constexpr (kind == UTHUNK_STRING) {
            check(api().write_text(kind, place, given.data(), given.size()));
        } else {
            check(api().write_text(kind, place, given.text.data(), given.text.size()));
        }
    }
};

template <>
struct Codec<std::string> : TextCodec<std::string, UTHUNK_STRING> {};
template <>
struct Codec<Name> : TextCodec<Name, UTHUNK_NAME> {};
template <>
struct Codec<Text> : TextCodec<Text, UTHUNK_TEXT> {};

template <class T>
struct Codec<std::vector<T>> {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>,
                  "an array's elements must be numbers, objects or plain structs");
    static constexpr bool in_place = false;
    static constexpr uthunk_value value{Codec<T>::value.kind, 1, 0, Codec<T>::value.size};

    static std::vector<T> load(void* place) {
        const auto& array = *static_cast<const RawArray*>(place);
        return std::vector<T>(static_cast<T*>(array.data), static_cast<T*>(array.data) + array.count);
    }
    static void store(void* place, const std::vector<T>& given) {
        check(api().write_array(place, static_cast<const void*>(given.data()), given.size(), value.size,
                                alignof(T)));
    }
};

} // namespace detail

/// It has no members, because games differ in them.
struct UObject {
    /// By complete path. Null if there is none.
    static UObject* find(const std::string& path) {
        return detail::get<UObject>(&uthunk_api::find, UTHUNK_FIND_OBJECT, path.c_str());
    }
    static inline UClass* staticClass();

    UClass* getClass() { return detail::get<UClass>(&uthunk_api::relative, this, UTHUNK_CLASS); }
    UObject* getOuter() { return detail::get<UObject>(&uthunk_api::relative, this, UTHUNK_OUTER); }
    std::string getName() { return name(false); }
    std::string getPathName() { return name(true); }
    inline bool isA(UClass* type);
    /// Inherited ones too. Null if there is none.
    inline UFunction* findFunction(const std::string& name);

    /// `params` holds every parameter at its offset, outputs and result included. It may be null if there are
    /// none. A static function runs on its class's default object.
    void processEvent(UFunction* function, void* params) {
        detail::check(detail::api().process_event(this, function, params));
    }

    /// `T` must match the property, as for a typed call.
    template <class T>
    T get(const std::string& property) {
        return detail::Codec<T>::load(place_of<T>(property));
    }
    template <class T>
    void set(const std::string& property, const T& value) {
        detail::Codec<T>::store(place_of<T>(property), value);
        referencesChanged();
    }

    /// Keeps it from being collected, until letGo() or until the mod unloads.
    void keep() { detail::check(detail::api().keep(&detail::api(), this, 1)); }
    void letGo() { detail::check(detail::api().keep(&detail::api(), this, 0)); }
    /// Shows the collector now, and not in the next frame, what a new class's containers or `refcol` hold.
    void referencesChanged() { detail::check(detail::api().refresh_references(this)); }

private:
    std::string name(bool as_path) {
        const char* text = nullptr;
        detail::check(detail::api().name(this, as_path ? 1 : 0, &text));
        return text;
    }
    template <class T>
    void* place_of(const std::string& property) {
        return detail::get<void>(&uthunk_api::find_property, this, property.c_str(), detail::Codec<T>::value);
    }
};

/// Each `find` takes a path or a unique tail of it, and throws if there is none.
struct UEnum : UObject {
    static UEnum* find(const std::string& name) {
        return detail::get<UEnum>(&uthunk_api::find, UTHUNK_FIND_ENUM, name.c_str());
    }
};

struct UStruct : UObject {
    UStruct* getSuper() { return detail::get<UStruct>(&uthunk_api::relative, this, UTHUNK_SUPER); }
};

struct UScriptStruct : UStruct {
    static UScriptStruct* find(const std::string& name) {
        return detail::get<UScriptStruct>(&uthunk_api::find, UTHUNK_FIND_STRUCT, name.c_str());
    }
};

struct UClass : UStruct {
    static UClass* find(const std::string& name) {
        return detail::get<UClass>(&uthunk_api::find, UTHUNK_FIND_CLASS, name.c_str());
    }

    UObject* getDefaultObject() {
        return detail::get<UObject>(&uthunk_api::relative, this, UTHUNK_DEFAULT_OBJECT);
    }
    /// By default in the transient package, under a generated name. Nothing keeps it alive.
    template <class T = UObject>
    T* newObject(UObject* outer = nullptr, const std::string& name = {}) {
        return detail::get<T>(&uthunk_api::new_object, this, outer, name.c_str());
    }
};

struct UFunction : UStruct {
    static UFunction* find(const std::string& name) {
        return detail::get<UFunction>(&uthunk_api::find, UTHUNK_FIND_FUNCTION, name.c_str());
    }

    /// The same as object->processEvent(). For a static function `object` may be null.
    void invoke(UObject* object, void* params) {
        detail::check(detail::api().process_event(object, this, params));
    }

    std::uint32_t flags() { return change_flags(0, 0); }
    bool hasFlag(std::uint32_t flag) { return (flags() & flag) == flag; }
    /// Both refuse to change Native, Net, Static and HasOutParms, which say how the function is entered.
    void addFlag(std::uint32_t flag) { change_flags(flag, 0); }
    void removeFlag(std::uint32_t flag) { change_flags(0, flag); }

private:
    std::uint32_t change_flags(std::uint32_t set, std::uint32_t clear) {
        std::uint32_t now = 0;
        detail::check(detail::api().change_flags(this, set, clear, &now));
        return now;
    }
};

inline UClass* UObject::staticClass() {
    return detail::get<UClass>(&uthunk_api::find, UTHUNK_FIND_CLASS, nullptr);
}

inline bool UObject::isA(UClass* type) {
    UStruct* own = getClass();
    while (own != nullptr && own != type) {
        own = own->getSuper();
    }
    return own != nullptr;
}

inline UFunction* UObject::findFunction(const std::string& name) {
    return detail::get<UFunction>(&uthunk_api::find_function, getClass(), name.c_str());
}

#pragma pack(push, 4)
/// A frame's pointer into bytecode, which in UE3 may be aligned to 4 bytes only.
struct CodeCounter {
    operator std::uint8_t*() const { return next; }
    CodeCounter& operator=(std::uint8_t* place) {
        next = place;
        return *this;
    }
    CodeCounter& operator+=(std::ptrdiff_t bytes) { return *this = next + bytes; }
    CodeCounter& operator++() { return *this += 1; }
    std::uint8_t* operator++(int) { return next++; }

    std::uint8_t* next;
};
#pragma pack(pop)

/// What an exec function reads its parameters from, whether bytecode or a parameter struct gives them.
///
/// Step each in order, and then write `stack.code += !!stack.code` or call finish(). What an exec function
/// leaves undone, by returning or throwing early, is done for it.
class FFrame {
public:
    explicit FFrame(uthunk_frame* frame)
        : code(*reinterpret_cast<CodeCounter*>(frame->code)), frame_(frame) {}

    /// Copies the next parameter into a value that you have constructed.
    template <class T>
    void stepCompIn(T* local) {
        detail::check(
            detail::api().step(frame_, static_cast<void*>(local), detail::Codec<T>::value.size, nullptr));
    }
    /// Takes the next parameter, and returns the caller's variable, or else `*temporary`. Write outputs
    /// there.
    template <class T>
    T& stepCompInRef(T* temporary) {
        void* variable = nullptr;
        detail::check(detail::api().step(frame_, static_cast<void*>(temporary), detail::Codec<T>::value.size,
                                         &variable));
        return *static_cast<T*>(variable);
    }
    void finish() { code += code != nullptr ? 1 : 0; }

    CodeCounter& code; ///< The caller's next byte of bytecode, or null

private:
    uthunk_frame* frame_;
};

/// One line, under the mod's name. On any thread.
inline void logInfo(const std::string& text) {
    detail::api().log(&detail::api(), UTHUNK_INFO, text.c_str());
}
inline void logWarning(const std::string& text) {
    detail::api().log(&detail::api(), UTHUNK_WARNING, text.c_str());
}

} // namespace uthunk
