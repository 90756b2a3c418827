// The engine's Blueprint function libraries, as far as they have bodies here.
#include "ue4/content/content.hpp"
#include "ue4/engine/arguments.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/latent.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/soft_pointer.hpp"
#include "ue4/engine/text.hpp"
#include "ue4/engine/world.hpp"

namespace sandbox {
namespace {

using stock::Real;

constexpr std::uint32_t impure = static_callable | exported;
constexpr std::uint32_t pure = impure | FUNC_BlueprintPure;

// Integers wrap, as they do in the engine's compiled code.
std::uint32_t add_int(std::uint32_t a, std::uint32_t b) {
    return a + b;
}

std::uint32_t subtract_int(std::uint32_t a, std::uint32_t b) {
    return a - b;
}

std::uint32_t multiply_int(std::uint32_t a, std::uint32_t b) {
    return a * b;
}

bool less_int(std::int32_t a, std::int32_t b) {
    return a < b;
}

Real subtract_real(Real a, Real b) {
    return a - b;
}

FVector add_vector(FVector a, FVector b) {
    return {a.X + b.X, a.Y + b.Y, a.Z + b.Z};
}

FVector make_vector(Real x, Real y, Real z) {
    return {x, y, z};
}

void break_vector(FVector vector, Real& x, Real& y, Real& z) {
    x = vector.X;
    y = vector.Y;
    z = vector.Z;
}

// A DateTime counts 100 ns ticks of local time from the start of the year 1.
constexpr std::int64_t ticks_per_second = 10'000'000;
constexpr std::int64_t seconds_before_1970 = 62'135'596'800;

std::int64_t now() {
    return local_time() + seconds_before_1970 * ticks_per_second;
}

std::int32_t get_hour(std::int64_t ticks) {
    return static_cast<std::int32_t>(ticks / (3600 * ticks_per_second) % 24);
}

void declare_math_library(Declarer& declare) {
    declare.add_class("KismetMathLibrary", "BlueprintFunctionLibrary");
    declare.function("Add_IntInt", pure, "Int A, Int B -> Int", exec_static<add_int>()).pinned = true;
    declare.function("Subtract_IntInt", pure, "Int A, Int B -> Int", exec_static<subtract_int>()).pinned =
        true;
    declare.function("Multiply_IntInt", pure, "Int A, Int B -> Int", exec_static<multiply_int>()).pinned =
        true;
    declare.function("Less_IntInt", pure, "Int A, Int B -> Bool", exec_static<less_int>()).pinned = true;

    constexpr std::uint32_t with_structs = pure | FUNC_HasDefaults;
    const std::string real = real_type;
    declare
        .function("Subtract_" + real + real, pure, real + " A, " + real + " B -> " + real,
                  exec_static<subtract_real>())
        .pinned = true;
    declare.function("Add_VectorVector", with_structs, "Vector A, Vector B -> Vector",
                     exec_static<add_vector>());
    declare.function("MakeVector", with_structs, real + " X, " + real + " Y, " + real + " Z -> Vector",
                     exec_static<make_vector>());
    declare.function("BreakVector", with_structs,
                     "Vector InVec, out " + real + " X, out " + real + " Y, out " + real + " Z",
                     exec_static<break_vector>());
    declare.function("Now", with_structs, "-> DateTime", exec_static<now>());
    declare.function("GetHour", with_structs, "DateTime A -> Int", exec_static<get_hour>());
}

FString concat(In<FString> a, In<FString> b) {
    FString joined;
    if (const int length = a->length() + b->length(); length != 0) {
        joined.reserve(length + 1, FString::stride);
    }
    joined.append(a->view());
    joined.append(b->view());
    return joined;
}

std::int32_t length_of(In<FString> text) {
    return text->length();
}

template <int Part>
[[gnu::noinline]] void register_part() {
    int sum = Part;
    asm volatile(".rept 4000\n addl $1, %0\n .endr" : "+r"(sum));
    if constexpr (Part > 0) {
        register_part<Part - 1>();
    }
    asm volatile("" : : "r"(sum));
}

// Stands for the static class of a property, which newer exec functions ask for before they step.
[[gnu::noinline]] void register_once() {
    [[maybe_unused]] static const bool registered =
        (register_part<2>(), register_part<2>(), register_part<2>(), true);
}

void exec_length_with_initializer(UObject* /*context*/, FFrame& stack, void* result) {
    register_once();
    exec_detail::Call<length_of, std::int32_t, In<FString>>::run(stack, result);
}

enum class ESearchCase : std::uint8_t { CaseSensitive, IgnoreCase };
enum class ESearchDir : std::uint8_t { FromStart, FromEnd };

FString for_search(const FString& text, ESearchCase search_case) {
    FString copy = text;
    if (search_case != ESearchCase::CaseSensitive) {
        for (char16_t& letter : copy) {
            letter = fold_case(letter);
        }
    }
    return copy;
}

// The outputs are left alone when there is no match.
bool split(In<FString> source, In<FString> separator, FString& left, FString& right, ESearchCase search_case,
           ESearchDir direction) {
    const FString text = for_search(source.value, search_case);
    const FString wanted = for_search(separator.value, search_case);
    const std::size_t at = direction == ESearchDir::FromStart ? text.view().find(wanted.view())
                                                              : text.view().rfind(wanted.view());
    if (wanted.length() == 0 || at == std::u16string_view::npos) {
        return false;
    }
    left = FString(source->view().substr(0, at));
    right = FString(source->view().substr(at + wanted.view().size()));
    return true;
}

TArray<FString> parse_into_array(In<FString> source, In<FString> delimiter, bool cull_empty) {
    TArray<FString> pieces;
    std::u16string_view rest = source->view();
    for (bool more = !rest.empty() && delimiter->length() != 0; more;) {
        const std::size_t at = rest.find(delimiter->view());
        more = at != std::u16string_view::npos;
        if (const std::u16string_view piece = rest.substr(0, at); !piece.empty() || !cull_empty) {
            pieces.add(FString(piece));
        }
        rest.remove_prefix(more ? at + delimiter->view().size() : 0);
    }
    return pieces;
}

FName string_to_name(In<FString> text) {
    return make_name(text->view());
}

FString name_to_string(FName name) {
    return to_string(name);
}

void declare_string_library(Declarer& declare) {
    declare.add_class("KismetStringLibrary", "BlueprintFunctionLibrary");
    declare.function("Concat_StrStr", pure, "Str A, Str B -> Str", exec_static<concat>()).pinned = true;
    declare.function("Len", pure, "Str S -> Int",
                     stock::build.len_has_initializer ? erased(exec_length_with_initializer)
                                                      : exec_static<length_of>());
    declare.function("Split", pure,
                     "Str SourceString, Str InStr, out Str LeftS, out Str RightS, "
                     "Enum<ESearchCase,Byte> SearchCase, Enum<ESearchDir,Byte> SearchDir -> Bool",
                     exec_static<split>());
    declare.function("ParseIntoArray", pure,
                     "Str SourceString, Str Delimiter, const Bool CullEmptyStrings -> Array<Str>",
                     exec_static<parse_into_array>());
    declare.function("Conv_StringToName", pure, "Str InString -> Name", exec_static<string_to_name>())
        .essential = true;
    declare.function("Conv_NameToString", pure, "Name InName -> Str", exec_static<name_to_string>())
        .essential = true;
}

FText string_to_text(In<FString> text) {
    return FText(text.value);
}

FString text_to_string(const FText& text) {
    return text.string();
}

FText name_to_text(FName name) {
    return FText(to_string(name));
}

void declare_text_library(Declarer& declare) {
    declare.add_class("KismetTextLibrary", "BlueprintFunctionLibrary");
    declare.function("Conv_StringToText", pure, "Str InString -> Text", exec_static<string_to_text>())
        .essential = true;
    declare.function("Conv_TextToString", pure, "in Text InText -> Str", exec_static<text_to_string>())
        .essential = true;
    declare.function("Conv_NameToText", pure, "Name InName -> Text", exec_static<name_to_text>());
}

FString get_engine_version() {
    // Hidden from the optimiser, so that the branch stays one string in the image, where tools look for it.
    const char16_t* branch = stock::branch;
    asm("" : "+r"(branch));
    constexpr std::u16string_view version = stock::version;
    FString text(version);
    text.append(u"+");
    text.append({branch, std::u16string_view(stock::branch).size()});
    return text;
}

FString get_game_name() {
    return FString(u"Sandbox");
}

bool is_valid_object(UObject* object) {
    return is_valid(object);
}

// Written out, because the size of a soft pointer is the dump's to decide.
void exec_object_to_soft_reference(UObject* /*context*/, FFrame& stack, void* result) {
    static const FProperty* const property = return_property(
        require<UFunction>("/Script/Engine.KismetSystemLibrary:Conv_ObjectToSoftObjectReference"));
    UObject* object = nullptr;
    stack.StepCompiledIn(static_cast<void*>(&object));
    stack.finish_parameters();
    set_soft_pointer(property, result, object);
}

// It goes by the weak pointer alone, and looks no path up.
void exec_soft_reference_to_object(UObject* /*context*/, FFrame& stack, void* result) {
    static const auto* const function =
        require<UFunction>("/Script/Engine.KismetSystemLibrary:Conv_SoftObjectReferenceToObject");
    const Arguments arguments(function, stack);
    *static_cast<UObject**>(result) = at<FWeakObjectPtr>(arguments[0].address, 0)->get();
}

// A wildcard: the declared array of integers is a placeholder, and the argument's own property says what it
// is.
void exec_array_length(UObject* /*context*/, FFrame& stack, void* result) {
    stack.MostRecentProperty = nullptr;
    stack.StepCompiledIn(nullptr);
    if (stack.MostRecentProperty == nullptr || !stack.MostRecentProperty->is_a(CASTCLASS_FArrayProperty)) {
        stack.bArrayContextFailed = true;
        return;
    }
    const auto* array = at<FScriptArray>(stack.MostRecentPropertyAddress, 0);
    stack.finish_parameters();
    *static_cast<std::int32_t*>(result) = array != nullptr ? array->Num : 0;
}

template <class T>
T member_or_zero(const Variable& value, std::string_view name, Kind kind) {
    const FProperty* member = find_property(struct_of(value.property), name);
    return member != nullptr && kind_of(member) == kind ? *at<T>(value.address, member->Offset_Internal)
                                                        : T{};
}

// By reflection, because the layout of a LatentActionInfo is the dump's to decide.
void exec_delay(UObject* /*context*/, FFrame& stack, void* /*result*/) {
    static const auto* const function = require<UFunction>("/Script/Engine.KismetSystemLibrary:Delay");
    const Arguments arguments(function, stack);
    if (*at<UObject*>(arguments[0].address, 0) !=
        nullptr) { // Without a context there is no world to wait in.
        start_delay(*at<float>(arguments[1].address, 0),
                    {.linkage = member_or_zero<std::int32_t>(arguments[2], "Linkage", Kind::Int),
                     .uuid = member_or_zero<std::int32_t>(arguments[2], "UUID", Kind::Int),
                     .function = member_or_zero<FName>(arguments[2], "ExecutionFunction", Kind::Name),
                     .target = member_or_zero<UObject*>(arguments[2], "CallbackTarget", Kind::Object)});
    }
}

void declare_system_libraries(Declarer& declare) {
    declare.add_class("KismetSystemLibrary", "BlueprintFunctionLibrary");
    declare.function("CollectGarbage", impure, "", exec_static<request_collection>());
    declare.function("Delay", impure,
                     "const Object* WorldContextObject, Float Duration, LatentActionInfo LatentInfo",
                     erased(exec_delay));
    declare.function("GetEngineVersion", pure, "-> Str", exec_static<get_engine_version>());
    declare.function("GetGameName", pure, "-> Str", exec_static<get_game_name>());
    declare.function("IsValid", pure & ~exported, "const Object* Object -> Bool",
                     exec_static<is_valid_object>());
    declare
        .function("Conv_ObjectToSoftObjectReference", pure, "Object* Object -> SoftObject<Object>",
                  erased(exec_object_to_soft_reference))
        .essential = true;
    declare.function("Conv_SoftObjectReferenceToObject", pure, "in SoftObject<Object> SoftObject -> Object*",
                     erased(exec_soft_reference_to_object));
    declare_timer_functions(declare);
    declare_console_function(declare);

    declare.add_class("KismetArrayLibrary", "BlueprintFunctionLibrary");
    declare.function("Array_Length", pure, "in Array<Int> TargetArray -> Int", erased(exec_array_length));
}

} // namespace

void declare_kismet_libraries(Declarer& declare) {
    declare_math_library(declare);
    declare_string_library(declare);
    declare_text_library(declare);
    declare_system_libraries(declare);
    declare_gameplay_statics(declare);
}

} // namespace sandbox
