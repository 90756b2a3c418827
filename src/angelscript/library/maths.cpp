// The functions of numbers, and the arithmetic of vectors. maths.as and geometry.as build on them.

#include "angelscript/compiler/program.hpp"
#include "angelscript/library/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace uthunk::angelscript {
namespace {

using Parts = std::array<double, 4>;

Parts read(const ValueType& type, const std::byte* value) {
    Parts parts{};
    read_numbers(*type.planned.structure, value, parts);
    return parts;
}

void write(const ValueType& type, std::byte* value, const Parts& parts) {
    write_numbers(*type.planned.structure, value, parts);
}

Parts own(const NativeCall& call) {
    return read(call.type, call.self());
}

Parts other(const NativeCall& call) {
    return read(call.type, call.reference(0));
}

Parts all(double number) {
    return {number, number, number, number};
}

template <class Operation>
Parts each(Parts left, const Parts& right) {
    std::ranges::transform(left, right, left.begin(), Operation());
    return left;
}

double dot(const Parts& left, const Parts& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

double length(const Parts& parts) {
    return std::sqrt(dot(parts, parts));
}

template <class Operation, bool by_number, bool assigns>
void combine(const NativeCall& call) {
    const Parts parts = each<Operation>(own(call), by_number ? all(call.value<double>(0)) : other(call));
    write(call.type, assigns ? call.self() : call.result(), parts);
    if (assigns) {
        call.give(call.self());
    }
}

template <class Operation, bool by_number>
void register_operator(Registry& registry, const ValueType& type, std::string_view name) {
    const char* operand = by_number ? "double Number" : "const $T&in Other";
    registry.method(type, fmt::format("$T op{}({}) const", name, operand),
                    combine<Operation, by_number, false>);
    registry.method(type, fmt::format("$T& op{}Assign({})", name, operand),
                    combine<Operation, by_number, true>);
}

void register_constant(Registry& registry, const ValueType& type, std::string_view name, const Parts& parts) {
    auto* value = reinterpret_cast<std::byte*>(&registry.keep<Parts>());
    write(type, value, parts);
    registry.variable(type.name, type, fmt::format("const $T {}", name), value);
}

void register_geometry(Registry& registry, const ValueType& type) {
    const auto add = [&](std::string_view declaration, Native run) {
        registry.method(type, declaration, run);
    };
    add("double Size() const", [](const NativeCall& call) { call.give(length(own(call))); });
    add("double SizeSquared() const", [](const NativeCall& call) { call.give(dot(own(call), own(call))); });
    add("double DotProduct(const $T&in Other) const",
        [](const NativeCall& call) { call.give(dot(own(call), other(call))); });
    add("double Distance(const $T&in Other) const",
        [](const NativeCall& call) { call.give(length(each<std::minus<>>(own(call), other(call)))); });
    for (const char* pattern : {"$T GetSafeNormal({}) const", "$T get_SafeNormal({}) const property"}) {
        add(fmt::format(fmt::runtime(pattern), "double Tolerance = 1e-8, const $T&in ResultIfZero = $T()"),
            [](const NativeCall& call) {
                const double squared = dot(own(call), own(call));
                write(call.type, call.result(),
                      squared < call.value<double>(0) || squared == 0
                          ? read(call.type, call.reference(1))
                          : each<std::divides<>>(own(call), all(std::sqrt(squared))));
            });
    }
    register_constant(registry, type, "ZeroVector", {});
    if (type.name != "FVector") {
        return;
    }
    add("$T CrossProduct(const $T&in Other) const", [](const NativeCall& call) {
        const Parts a = own(call);
        const Parts b = other(call);
        write(call.type, call.result(),
              {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]});
    });
    register_constant(registry, type, "OneVector", all(1));
    register_constant(registry, type, "ForwardVector", {1, 0, 0});
    register_constant(registry, type, "RightVector", {0, 1, 0});
    register_constant(registry, type, "UpVector", {0, 0, 1});
}

// No other integer binds to a reference, so a narrower one has `int` as its only match.
template <class Number>
constexpr std::string_view operand_name = std::is_same_v<Number, int>      ? "int"
                                          : std::is_same_v<Number, double> ? "double"
                                                                           : "const int64&";

template <class Number, class Result>
Result operand(const NativeCall& call, unsigned index) {
    return static_cast<Result>(std::is_same_v<Number, std::int64_t>
                                   ? engine::load<Number>(call.reference(index))
                                   : call.value<Number>(index));
}

template <class... Numbers>
void add_comparison(Program& program, std::string_view pattern, Native run) {
    using Result = std::common_type_t<Numbers...>;
    program.registry.function(
        "Math", program.types.get(std::is_same_v<Result, std::int64_t> ? "int64" : operand_name<Result>),
        fmt::format(fmt::runtime(pattern), operand_name<Numbers>...), run);
}

template <class A, class B, class C>
void register_clamp(Program& program) {
    using Result = std::common_type_t<A, B, C>;
    add_comparison<A, B, C>(program, "$T Clamp({} X, {} Min, {} Max)", [](const NativeCall& call) {
        call.give(std::max(operand<B, Result>(call, 1),
                           std::min(operand<A, Result>(call, 0), operand<C, Result>(call, 2))));
    });
}

template <class A, class B>
void register_pair(Program& program) {
    using Result = std::common_type_t<A, B>;
    add_comparison<A, B>(program, "$T Min({} A, {} B)", [](const NativeCall& call) {
        call.give(std::min(operand<A, Result>(call, 0), operand<B, Result>(call, 1)));
    });
    add_comparison<A, B>(program, "$T Max({} A, {} B)", [](const NativeCall& call) {
        call.give(std::max(operand<A, Result>(call, 0), operand<B, Result>(call, 1)));
    });
    register_clamp<A, B, int>(program);
    register_clamp<A, B, std::int64_t>(program);
    register_clamp<A, B, double>(program);
}

// Every mix has an overload, or the compiler would take Clamp(0.5, 0, 1) for one of whole numbers.
template <class A>
void register_comparisons(Program& program) {
    register_pair<A, int>(program);
    register_pair<A, std::int64_t>(program);
    register_pair<A, double>(program);
    add_comparison<A>(program, "$T Abs({} Value)", [](const NativeCall& call) {
        const A value = operand<A, A>(call, 0);
        call.give(value < 0 && value != std::numeric_limits<A>::min() ? -value : value);
    });
}

void give_whole(const NativeCall& call, double number) {
    call.give(std::isnan(number) ? 0 : static_cast<int>(std::clamp<double>(number, INT32_MIN, INT32_MAX)));
}

} // namespace

bool has_arithmetic(const ValueType& type) {
    constexpr std::array names{"FVector", "FVector2D", "FVector4", "FRotator", "FQuat", "FLinearColor"};
    return type.form == Form::engine_struct && std::ranges::count(names, type.name) != 0 &&
           type.planned.structure->fields.size() <= Parts().size() &&
           std::ranges::all_of(type.planned.structure->fields,
                               [](const plan::Field& field) { return plan::is_floating(field.type.kind); });
}

void register_arithmetic(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    const auto& fields = type.planned.structure->fields;
    const bool is_vector = type.name == "FVector" || type.name == "FVector2D";
    std::string params;
    for (const plan::Field& field : fields) {
        params += fmt::format("{}double {}{}", params.empty() ? "" : ", ", field.name,
                              field.name == "A" ? " = 1" : "");
    }
    registry.constructor(type, "(" + params + ")", [](const NativeCall& call) {
        Parts parts{};
        std::memcpy(parts.data(), call.argument(0),
                    call.type.planned.structure->fields.size() * sizeof(double));
        write(call.type, call.self(), parts);
    });
    registry.method(type, "FString ToString() const",
                    [](const NativeCall& call) { call.give_text(format_value(call.type, call.self())); });
    if (type.name == "FQuat") {
        return;
    }
    register_operator<std::plus<>, false>(registry, type, "Add");
    register_operator<std::minus<>, false>(registry, type, "Sub");
    register_operator<std::multiplies<>, false>(registry, type, "Mul");
    register_operator<std::multiplies<>, true>(registry, type, "Mul");
    register_operator<std::divides<>, true>(registry, type, "Div");
    register_operator<std::divides<>, false>(registry, type, "Div");
    registry.method(type, "$T opMul_r(double Number) const", combine<std::multiplies<>, true, false>);
    registry.method(type, "$T opNeg() const", [](const NativeCall& call) {
        write(call.type, call.result(), each<std::minus<>>({}, own(call)));
    });
    if (type.name == "FRotator") {
        register_constant(registry, type, "ZeroRotator", {});
        return;
    }
    registry.method(type, "bool IsNearlyZero(double Tolerance = 1e-4) const", [](const NativeCall& call) {
        call.give(std::ranges::all_of(own(call),
                                      [&](double part) { return std::abs(part) <= call.value<double>(0); }));
    });
    if (is_vector) {
        register_operator<std::plus<>, true>(registry, type, "Add");
        register_operator<std::minus<>, true>(registry, type, "Sub");
        register_geometry(registry, type);
    }
}

void register_maths(Program& program) {
    Registry& registry = program.registry;
    const ValueType& number = program.types.get("double");
    register_comparisons<int>(program);
    register_comparisons<std::int64_t>(program);
    register_comparisons<double>(program);
    const auto add = [&](std::string_view declaration, Native run) {
        registry.fallback("Math", number, declaration, run);
    };
    using Unary = double (*)(double);
    static constexpr std::array<std::pair<const char*, Unary>, 16> unary{
        {{"Sqrt", std::sqrt},
         {"Sin", std::sin},
         {"Cos", std::cos},
         {"Tan", std::tan},
         {"Asin", [](double value) { return std::asin(std::clamp(value, -1.0, 1.0)); }},
         {"Acos", [](double value) { return std::acos(std::clamp(value, -1.0, 1.0)); }},
         {"Atan", std::atan},
         {"Sinh", std::sinh},
         {"Exp", std::exp},
         {"Exp2", std::exp2},
         {"Loge", std::log},
         {"Log2", std::log2},
         {"FloorToFloat", std::floor},
         {"CeilToFloat", std::ceil},
         {"TruncToFloat", std::trunc},
         {"RoundToFloat", [](double value) { return std::floor(value + 0.5); }}}};
    for (const auto& [name, function] : unary) {
        registry.fallback(
            "Math", number, fmt::format("$T {}($T Value)", name),
            [](const NativeCall& call) { call.give(call.data_as<Unary>()(call.value<double>(0))); },
            &function);
    }
    add("$T Atan2($T Y, $T X)",
        [](const NativeCall& call) { call.give(std::atan2(call.value<double>(0), call.value<double>(1))); });
    add("$T FRand()", [](const NativeCall& call) {
        call.give(std::uniform_real_distribution(0.0, 1.0)(random_numbers()));
    });
    add("int TruncToInt($T Value)",
        [](const NativeCall& call) { give_whole(call, std::trunc(call.value<double>(0))); });
    add("$T Pow($T Base, $T Exponent)",
        [](const NativeCall& call) { call.give(std::pow(call.value<double>(0), call.value<double>(1))); });
    add("$T Lerp($T A, $T B, $T Alpha)", [](const NativeCall& call) {
        call.give(std::lerp(call.value<double>(0), call.value<double>(1), call.value<double>(2)));
    });
    add("int FloorToInt($T Value)",
        [](const NativeCall& call) { give_whole(call, std::floor(call.value<double>(0))); });
    add("int CeilToInt($T Value)",
        [](const NativeCall& call) { give_whole(call, std::ceil(call.value<double>(0))); });
    add("int RoundToInt($T Value)",
        [](const NativeCall& call) { give_whole(call, std::floor(call.value<double>(0) + 0.5)); });
    registry.variable("", number, "const $T PI", &registry.keep<double>(std::numbers::pi));
}

} // namespace uthunk::angelscript
