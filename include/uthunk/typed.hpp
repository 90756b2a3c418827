#pragma once

// Calls, hooks and bodies with C++ signatures, which are checked against reflection once.
//
// A parameter is a number or enum of the same kind and size, bool, a pointer to any class for an object,
// std::string or FString, Name, Text, a struct of the same size, or a std::vector of numbers, objects or
// plain structs. An output is a reference that is not const.

#include "uthunk/engine.hpp"

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>

namespace uthunk {
namespace detail {

template <class P>
inline constexpr bool is_output =
    std::is_lvalue_reference_v<P> && !std::is_const_v<std::remove_reference_t<P>>;

template <class P>
constexpr uthunk_value value_of() {
    uthunk_value value = Codec<std::remove_cvref_t<P>>::value;
    value.is_output = is_output<P> ? 1 : 0;
    return value;
}

template <class R, class... P>
struct Signature {
    static constexpr std::array<uthunk_value, sizeof...(P)> params{value_of<P>()...};
    static constexpr uthunk_signature value{Codec<R>::value, params.data(), sizeof...(P)};
};

// An engine value as a C++ one: itself where it can be, and else a copy that commit() writes back.
template <class T, bool writes>
class Argument {
public:
    explicit Argument(void* place) : place_(place), value_(Codec<T>::load(place)) {}

    T& get() { return value_; }
    void commit() {
        if constexpr (writes && !Codec<T>::in_place) {
            Codec<T>::store(place_, value_);
        }
    }

private:
    void* place_;
    std::conditional_t<Codec<T>::in_place, T&, T> value_;
};

// The engine may call a body or a constructor at any time, until the process ends.
inline void keep_for_good(std::shared_ptr<const void> closure) {
    static auto& kept = *new std::vector<std::shared_ptr<const void>>;
    kept.push_back(std::move(closure));
}

// What a callback has of its own. Nothing that it throws may reach the engine.
struct Guard {
    std::string name;
    std::uint64_t failures = 0;

    template <class Action>
    void run(Action action) noexcept {
        try {
            action();
        } catch (const std::exception& error) {
            api_table->report(api_table, &failures, name.c_str(), error.what());
        } catch (...) {
            api_table->report(api_table, &failures, name.c_str(),
                              "it threw something that is not a std::exception");
        }
    }
};

template <class P>
inline constexpr bool in_register = std::is_scalar_v<std::remove_cvref_t<P>> && !is_output<P>;

// A new function's body. `call` takes the object first.
template <class F, class R, class... P>
struct Bound : Guard {
    template <class Q>
    using Wire = std::conditional_t<in_register<Q>, std::remove_cvref_t<Q>, void*>;
    template <class Q>
    using Place = std::conditional_t<true, void*, Q>;

    explicit Bound(F function) : call(std::move(function)) {}

    void invoke(void* self, void* result, Argument<std::remove_cvref_t<P>, is_output<P>>&&... arguments) {
        if constexpr (std::is_void_v<R>) {
            call(self, arguments.get()...);
            (arguments.commit(), ...);
        } else {
            R value = call(self, arguments.get()...);
            (arguments.commit(), ...);
            Codec<R>::store(result, std::move(value));
        }
    }

    static void enter(void* data, void* self, void* result, Place<P>... places) {
        auto& bound = *static_cast<Bound*>(data);
        bool returned = false;
        bound.run([&] {
            bound.invoke(self, result, Argument<std::remove_cvref_t<P>, is_output<P>>(places)...);
            returned = true;
        });
        if constexpr (!std::is_void_v<R>) {
            if (!returned) {
                bound.run([&] { Codec<R>::store(result, R{}); });
            }
        }
    }

    template <class Q>
    static void* place_of(Wire<Q>& wire) {
        if constexpr (in_register<Q>) {
            return static_cast<void*>(&wire);
        } else {
            return wire;
        }
    }

    static R returning(void* data, void* self, Wire<P>... wires) {
        std::conditional_t<std::is_void_v<R>, char, R> result{};
        enter(data, self, static_cast<void*>(&result), place_of<P>(wires)...);
        return static_cast<R>(result);
    }

    static void assigning(void* data, void* self, Wire<P>... wires, void* result) {
        enter(data, self, result, place_of<P>(wires)...);
    }

    static void generic(void* data, void* self, void* const* places, void* result) {
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            enter(data, self, result, places[index]...);
        }(std::index_sequence_for<P...>());
    }

    uthunk_body body() {
        void (*direct)() = nullptr;
        if constexpr (std::is_void_v<R> || in_register<R>) {
            direct = reinterpret_cast<void (*)()>(&returning);
        } else {
            direct = reinterpret_cast<void (*)()>(&assigning);
        }
        return {this, nullptr, &generic, direct, Signature<R, P...>::value};
    }

    F call;
};

} // namespace detail

/// Owns a typed hook, and removes it when destroyed. A mod's hooks also go when it unloads.
class [[nodiscard]] TypedHook {
public:
    TypedHook() = default;
    explicit TypedHook(std::int64_t id) : id_(id) {}
    TypedHook(TypedHook&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
    TypedHook& operator=(TypedHook other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~TypedHook() {
        if (id_ != 0) {
            detail::api_table->unhook(id_);
        }
    }

    void keep() { id_ = 0; }

private:
    std::int64_t id_ = 0;
};

template <class Signature>
class Function;

/// A UFunction under a C++ signature. Making one throws if the two differ.
template <class R, class... P>
class Function<R(P...)> {
public:
    explicit Function(UFunction* function) : name_(function != nullptr ? function->getPathName() : "") {
        detail::check(detail::api().check_signature(function, &detail::Signature<R, P...>::value, &checked_));
    }
    explicit Function(const std::string& name) : Function(UFunction::find(name)) {}

    /// For a static function `self` may be null.
    R operator()(void* self, P... arguments) const {
        Call call{{arguments...}, {}, {}};
        detail::check(detail::api().call(checked_, self, &Call::fill, &Call::read, &call));
        if (call.failure) {
            std::rethrow_exception(call.failure);
        }
        return static_cast<R>(std::move(call.result));
    }

    /// `callback(UObject* self, P&...)` may change the arguments. To skip the body it returns true, or for a
    /// function with a result a std::optional that holds one. It may also return nothing.
    template <class F>
    TypedHook before(F callback) const {
        return add<false>(std::move(callback));
    }
    /// `callback(UObject* self, R& result, P&...)`, without the result if there is none.
    template <class F>
    TypedHook after(F callback) const {
        return add<true>(std::move(callback));
    }

private:
    template <class Q>
    using Codec = detail::Codec<std::remove_cvref_t<Q>>;
    using Indices = std::index_sequence_for<P...>;

    struct Call {
        std::tuple<P&...> arguments;
        std::conditional_t<std::is_void_v<R>, char, R> result;
        std::exception_ptr failure;

        template <bool is_after, std::size_t... index>
        void copy([[maybe_unused]] void* const* places, std::index_sequence<index...> /*all*/) {
            (copy_one<is_after, P>(places[index], std::get<index>(arguments)), ...);
        }
        template <bool is_after, class Q>
        static void copy_one([[maybe_unused]] void* place, [[maybe_unused]] Q& argument) {
            if constexpr (!is_after) {
                Codec<Q>::store(place, argument);
            } else if constexpr (detail::is_output<Q>) {
                argument = Codec<Q>::load(place);
            }
        }
        static int fill(void* data, void* const* places, void* /*result*/) {
            auto& call = *static_cast<Call*>(data);
            try {
                call.template copy<false>(places, Indices());
            } catch (...) {
                call.failure = std::current_exception();
            }
            return call.failure ? 0 : 1;
        }
        static int read(void* data, void* const* places, [[maybe_unused]] void* result) {
            auto& call = *static_cast<Call*>(data);
            try {
                call.template copy<true>(places, Indices());
                if constexpr (!std::is_void_v<R>) {
                    call.result = Codec<R>::load(result);
                }
            } catch (...) {
                call.failure = std::current_exception();
            }
            return call.failure ? 0 : 1;
        }
    };

    // A const reference is the caller's own value, which a hook must not change.
    template <class Q>
    using Hooked = detail::Argument<std::remove_cvref_t<Q>, !std::is_const_v<std::remove_reference_t<Q>>>;

    template <bool is_after, class F>
    struct Listener : detail::Guard {
        F callback;
        const void* checked;

        void invoke(UObject* self, [[maybe_unused]] void* result, [[maybe_unused]] void* call,
                    Hooked<P>&&... arguments) {
            const auto run = [&](auto&... first) {
                return callback(self, first..., static_cast<std::remove_reference_t<P>&>(arguments.get())...);
            };
            if constexpr (is_after && !std::is_void_v<R>) {
                Hooked<R> value(result);
                run(value.get());
                value.commit();
            } else if constexpr (is_after || std::is_void_v<decltype(run())>) {
                run();
            } else if (auto verdict = run()) {
                detail::api().block(checked, call);
                if constexpr (!std::is_void_v<R>) {
                    Codec<R>::store(result, std::move(*verdict));
                }
            }
            (arguments.commit(), ...);
        }
        static void enter(void* data, void* self, void* const* places, void* result, void* call) {
            auto& listener = *static_cast<Listener*>(data);
            listener.run([&] {
                [&]<std::size_t... index>(std::index_sequence<index...>) {
                    listener.invoke(static_cast<UObject*>(self), result, call, Hooked<P>(places[index])...);
                }(Indices());
            });
        }
        static void release(void* data) { delete static_cast<Listener*>(data); }
    };

    template <bool is_after, class F>
    TypedHook add(F callback) const {
        using Own = Listener<is_after, F>;
        const uthunk_api& api = detail::api();
        const uthunk_hook hook{is_after ? 1 : 0, new Own{{"hook " + name_}, std::move(callback), checked_},
                               &Own::enter, &Own::release};
        std::int64_t id = 0;
        detail::check(api.hook(&api, checked_, &hook, &id));
        return TypedHook(id);
    }

    std::string name_;
    const void* checked_ = nullptr;
};

} // namespace uthunk
