#pragma once

#include "uthunk/object.hpp"

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace uthunk {

namespace detail {

enum class ValueKind : std::uint8_t {
    signed_integer,
    unsigned_integer,
    floating,
    boolean,
    object,
    text,
    plain_struct
};

struct ValueType {
    ValueKind kind;
    std::uint32_t size;
};

template <class T>
constexpr ValueType value_type() {
    if constexpr (std::is_enum_v<T>) {
        return value_type<std::underlying_type_t<T>>();
    } else {
        static_assert(std::is_same_v<T, std::string> ||
                          (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>),
                      "use a number, an enum, bool, uthunk::Object, std::string or a plain struct");
        return {std::is_same_v<T, bool>          ? ValueKind::boolean
                : std::is_same_v<T, Object>      ? ValueKind::object
                : std::is_same_v<T, std::string> ? ValueKind::text
                : std::is_floating_point_v<T>    ? ValueKind::floating
                : std::is_signed_v<T>            ? ValueKind::signed_integer
                : std::is_unsigned_v<T>          ? ValueKind::unsigned_integer
                                                 : ValueKind::plain_struct,
                sizeof(T)};
    }
}

// Never 0.
constexpr std::uint32_t code_of(ValueType type) {
    return type.size << 8U | static_cast<std::uint32_t>(type.kind);
}

// A parameter that can be copied as bytes, by a type of that code. Any other has the code 0.
struct PlainSlot {
    std::uint32_t code = 0;
    std::uint32_t offset = 0;
};

// One hook on one function.
struct HookBinding {
    const void* listener = nullptr;
    void* callback = nullptr;
    std::array<PlainSlot, 16> slots{};
};

struct CallAccess;

} // namespace detail

/// One call of a hooked function, valid while the callback runs.
///
/// Parameters count from 0 and leave out the return value. `T` must match the parameter, or Error is thrown:
/// a number or enum of the same kind and size, bool, Object, std::string (UTF-8, for a string, name or text),
/// or for a plain struct any trivially copyable type of its size.
class Call {
public:
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    [[nodiscard]] Object self() const;
    /// The position of the parameter of that name. Case is ignored.
    [[nodiscard]] std::size_t index_of(std::string_view name) const;

    template <class T>
    [[nodiscard]] T get(std::size_t index) const {
        if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
            if (const std::byte* place = find_plain(index, detail::value_type<T>())) {
                T number;
                std::memcpy(&number, place, sizeof number);
                return number;
            }
        }
        T value{};
        Call(binding_, call_)
            .read(index, detail::value_type<T>(), &value); // a copy lets this one stay in registers
        return value;
    }

    template <class T>
    void set(std::size_t index, const T& value) {
        write(index, detail::value_type<T>(), &value);
    }

    template <class T>
    [[nodiscard]] T result() const {
        return get<T>(result_index);
    }

    template <class T>
    void set_result(const T& value) {
        set(result_index, value);
    }

    /// In a pre-hook: skips the body and zeroes the result. Set a result after this.
    void block();

private:
    friend detail::CallAccess;
    static constexpr std::size_t result_index = SIZE_MAX;

    Call(const detail::HookBinding* binding, void* call) : binding_(binding), call_(call) {}

    [[nodiscard]] const std::byte* find_plain(std::size_t index, detail::ValueType wanted) const {
        if (index >= binding_->slots.size() || binding_->slots[index].code != detail::code_of(wanted)) {
            return nullptr;
        }
        return static_cast<const std::byte* const*>(call_)[1] + binding_->slots[index].offset;
    }

    void read(std::size_t index, detail::ValueType wanted, void* value) const;
    void write(std::size_t index, detail::ValueType given, const void* value);

    const detail::HookBinding* binding_;
    void* call_;
};

struct HookOptions {
    std::string class_name = {}; ///< Only for instances of this class
    Object object = {};          ///< Only for this object
    std::uint32_t every = 1;     ///< Only every nth call that passes the other two
    bool overrides = false;      ///< Also hook the overrides in subclasses, present and future
    bool deferred = false;       ///< Wait for the function to be loaded, and hook it each time it is
};

/// Owns a hook, and removes it when destroyed. That is safe inside the hook's own callback.
class [[nodiscard]] Hook {
public:
    Hook() = default;
    explicit Hook(std::int64_t id) : id_(id) {}
    Hook(Hook&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
    Hook& operator=(Hook&& other) noexcept {
        const Hook replaced(std::exchange(id_, std::exchange(other.id_, 0)));
        return *this;
    }
    ~Hook();

    /// Leaves the hook in place for good.
    void keep() { id_ = 0; }

private:
    std::int64_t id_ = 0;
};

/// `function` is a path or a unique "Class.Function". Callbacks run on the game thread, in the order they
/// were added, Lua's among them. What one throws is logged, and the call goes on.
Hook hook(std::string_view function, std::function<void(Call&)> before, const HookOptions& options = {});
Hook hook_post(std::string_view function, std::function<void(Call&)> after, const HookOptions& options = {});
Hook watch(std::string_view function, std::function<void(const Call&)> before,
           const HookOptions& options = {});

namespace detail {

enum class HookPhase : std::uint8_t { watch, pre, post };
using HookRunner = void (*)(const HookBinding* binding, void* call);

Hook add_hook(std::string_view function, HookPhase phase, HookRunner run, std::shared_ptr<void> callback,
              const HookOptions& options);
// For the exception that is being handled.
void report_hook_failure(const HookBinding& binding) noexcept;

struct CallAccess {
    template <class Callback, class View>
    static void run(const HookBinding* binding, void* raw) {
        try {
            View call(binding, raw);
            (*static_cast<Callback*>(binding->callback))(call);
        } catch (...) {
            report_hook_failure(*binding);
        }
    }

    template <class View, class Callback>
    static Hook add(std::string_view function, HookPhase phase, Callback callback,
                    const HookOptions& options) {
        return add_hook(function, phase, run<Callback, View>, std::make_shared<Callback>(std::move(callback)),
                        options);
    }
};

// A lambda or the like. What can be empty goes through std::function, which is checked for that.
template <class Callback, class View>
concept Closure = std::is_class_v<Callback> && std::is_invocable_v<Callback&, View&> &&
                  (std::is_empty_v<Callback> || !std::is_constructible_v<bool, Callback>);

} // namespace detail

/// The same three, with the callback compiled into what the thunk calls.
template <detail::Closure<Call> Callback>
Hook hook(std::string_view function, Callback before, const HookOptions& options = {}) {
    return detail::CallAccess::add<Call>(function, detail::HookPhase::pre, std::move(before), options);
}

template <detail::Closure<Call> Callback>
Hook hook_post(std::string_view function, Callback after, const HookOptions& options = {}) {
    return detail::CallAccess::add<Call>(function, detail::HookPhase::post, std::move(after), options);
}

template <detail::Closure<const Call> Callback>
Hook watch(std::string_view function, Callback before, const HookOptions& options = {}) {
    return detail::CallAccess::add<const Call>(function, detail::HookPhase::watch, std::move(before),
                                               options);
}

} // namespace uthunk
