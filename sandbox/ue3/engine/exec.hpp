// Makes exec functions out of ordinary C++ functions. They step their parameters as a game's natives do.
#pragma once

#include "ue3/engine/frame.hpp"

namespace sandbox::ue3 {

// An optional parameter whose default lives in the C++ code.
template <class T>
struct Optional {
    T value{};
    bool given = false;

    [[nodiscard]] T otherwise(const T& fallback) const { return given ? value : fallback; }
};

namespace exec_detail {

template <class T>
struct Parameter {
    T temporary{};

    [[gnu::always_inline]] explicit Parameter(FFrame& stack) {
        stack.Step(stack.Object, static_cast<void*>(&temporary));
    }
    T& get() { return temporary; }
};

// By value, but the body only reads it.
template <class T>
struct Parameter<const T&> : Parameter<T> {
    using Parameter<T>::Parameter;
};

template <class T>
struct Parameter<T&> {
    T temporary{};
    T* address;

    [[gnu::always_inline]] explicit Parameter(FFrame& stack) {
        GPropAddr = nullptr;
        stack.Step(stack.Object, static_cast<void*>(&temporary));
        address = reinterpret_cast<T*>(GPropAddr);
    }
    T& get() { return address != nullptr ? *address : temporary; }
};

template <class T>
struct Parameter<const Optional<T>&> {
    Optional<T> temporary;

    [[gnu::always_inline]] explicit Parameter(FFrame& stack) {
        temporary.given = stack.step_optional(static_cast<void*>(&temporary.value));
    }
    Optional<T>& get() { return temporary; }
};

// Steps the pending parameters one by one, each into a local of its own, then runs the body.
template <auto Body, class Result, class... Pending>
struct Call {
    template <class... Arguments>
    [[gnu::always_inline]] static void run(FFrame& stack, void* result, Arguments&... arguments) {
        stack.finish_parameters();
        if constexpr (std::is_void_v<Result>) {
            Body(arguments.get()...);
        } else {
            using Stored = std::conditional_t<std::is_same_v<Result, bool>, UBOOL, Result>;
            *static_cast<Stored*>(result) = Body(arguments.get()...);
        }
    }
};

template <auto Body, class Result, class Next, class... Pending>
struct Call<Body, Result, Next, Pending...> {
    template <class... Arguments>
    [[gnu::always_inline]] static void run(FFrame& stack, void* result, Arguments&... arguments) {
        Parameter<Next> next(stack);
        Call<Body, Result, Pending...>::run(stack, result, arguments..., next);
    }
};

template <class Self>
struct This {
    UObject* context;

    Self* get() { return reinterpret_cast<Self*>(context); }
};

template <auto Body, class Signature = decltype(Body)>
struct Static;
template <auto Body, class Result, class... Parameters>
struct Static<Body, Result (*)(Parameters...)> {
    static void exec(UObject* /*context*/, FFrame& stack, void* result) {
        Call<Body, Result, Parameters...>::run(stack, result);
    }
};

template <auto Body, class Signature = decltype(Body)>
struct Method;
template <auto Body, class Result, class Self, class... Parameters>
struct Method<Body, Result (*)(Self*, Parameters...)> {
    static void exec(UObject* context, FFrame& stack, void* result) {
        This<Self> self{context};
        Call<Body, Result, Parameters...>::run(stack, result, self);
    }
};

} // namespace exec_detail

// A schema holds engine functions without their types.
template <class Function>
auto erased(Function* function) {
    return reinterpret_cast<void (*)()>(function);
}

template <auto Body>
auto exec_static() {
    return erased(exec_detail::Static<Body>::exec);
}

// The body's first parameter is the object.
template <auto Body>
auto exec_method() {
    return erased(exec_detail::Method<Body>::exec);
}

} // namespace sandbox::ue3
