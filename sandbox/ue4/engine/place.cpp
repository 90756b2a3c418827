#include "ue4/engine/place.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/name_storage.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/text.hpp"

#include <algorithm>

namespace sandbox {
namespace {

Kind kind_at(Place place) {
    return place.property != nullptr ? kind_of(place.property) : Kind::Opaque;
}

Place integer_of(Place place) {
    return place.is(Kind::Enum) ? Place{*inner_properties(place.property).begin(), place.address} : place;
}

const UStruct* soft_path_type() {
    static const auto* const type = require<UStruct>("/Script/CoreUObject.SoftObjectPath");
    return type;
}

// Null unless the value is a SoftObjectPath, or is a soft pointer and so ends with one.
Bytes soft_path_in(Place place) {
    if (place.property == nullptr) {
        return nullptr;
    }
    if (place.is(Kind::SoftObject) || place.is(Kind::SoftClass)) {
        const int offset = place.property->ElementSize - soft_path_type()->PropertiesSize;
        return offset >= int{sizeof(FWeakObjectPtr)} ? place.address + offset : nullptr;
    }
    return place.is(Kind::Struct) && struct_of(place.property)->is_child_of(soft_path_type()) ? place.address
                                                                                              : nullptr;
}

std::string read_soft_path(Bytes path) {
    const auto part = [&](std::string_view name) { return member_in(soft_path_type(), path, name); };
    std::string text;
    for (const Place name :
         {part("AssetPathName"), part("AssetPath")["PackageName"], part("AssetPath")["AssetName"]}) {
        text += name.name() == FName{} ? "" : (text.empty() ? "" : ".") + name.text();
    }
    const std::string below = part("SubPathString").text();
    return below.empty() ? text : text + ':' + below;
}

void write_soft_path(Bytes path, std::string_view text) {
    if (const std::size_t quote = text.find('\''); quote + 1 < text.size() && text.ends_with('\'')) {
        text = text.substr(quote + 1, text.size() - quote - 2); // As in Class'/Game/Toy.Toy_C'.
    }
    const auto part = [&](std::string_view name) { return member_in(soft_path_type(), path, name); };
    const std::string_view asset = text.starts_with('/') ? text.substr(0, text.find(':')) : "";
    const std::size_t dot = std::min(asset.find('.'), asset.size());
    part("AssetPathName").set_text(asset);
    part("AssetPath")["PackageName"].set_text(asset.substr(0, dot));
    part("AssetPath")["AssetName"].set_text(asset.substr(std::min(dot + 1, asset.size())));
    part("SubPathString").set_text(asset.empty() ? "" : text.substr(std::min(asset.size() + 1, text.size())));
}

bool fits(const FProperty* property, const UObject* object) {
    const UStruct* wanted = struct_of(property);
    if (wanted != nullptr && !object->ClassPrivate->is_child_of(wanted)) {
        return false;
    }
    if (kind_of(property) != Kind::Class) {
        return true;
    }
    const auto* base = static_cast<const UStruct*>(static_cast<const FClassProperty*>(property)->MetaClass);
    return has_cast_flag(object, CASTCLASS_UClass) &&
           (base == nullptr || static_cast<const UStruct*>(object)->is_child_of(base));
}

Place nth_member(Place value, int index) {
    const FProperty* member = value.is(Kind::Struct) ? struct_of(value.property)->PropertyLink : nullptr;
    for (; member != nullptr && index > 0; --index) {
        member = member->PropertyLinkNext;
    }
    return member != nullptr ? Place{member, member->in(value.address)} : Place{};
}

} // namespace

Place Place::operator[](std::string_view member) const {
    return is(Kind::Struct) ? member_in(struct_of(property), address, member) : Place{};
}

double Place::number() const {
    const Kind kind = kind_at(integer_of(*this));
    if (is_integer(kind)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, address, to_size(property->ElementSize));
        const int unused = 64 - 8 * property->ElementSize;
        return kind <= Kind::Int64 ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                                   : static_cast<double>(bits);
    }
    return kind == Kind::Float ? *at<float>(address, 0)
           : kind == Kind::Double
               ? *at<double>(address, 0)
               : kind == Kind::Bool && static_cast<const FBoolProperty*>(property)->get(address);
}

int Place::integer() const {
    const double value = number();
    return value >= INT32_MIN && value <= INT32_MAX ? static_cast<int>(value) : 0;
}

void Place::set_number(double value) const {
    if (is(Kind::Float)) {
        *at<float>(address, 0) = static_cast<float>(value);
    } else if (is(Kind::Double)) {
        *at<double>(address, 0) = value;
    } else if (value > -0x1p63 && value < 0x1p63) {
        set_integer(static_cast<std::int64_t>(value));
    }
}

void Place::set_integer(std::int64_t value) const {
    if (is_integer(kind_at(integer_of(*this)))) {
        std::memcpy(address, &value, to_size(property->ElementSize));
    } else if (is(Kind::Bool)) {
        static_cast<const FBoolProperty*>(property)->set(address, value != 0);
    } else if (is(Kind::Float) || is(Kind::Double)) {
        set_number(static_cast<double>(value));
    }
}

std::string Place::text() const {
    switch (kind_at(*this)) {
    case Kind::Str:
        return to_utf8(at<FString>(address, 0)->view());
    case Kind::Utf8Str:
    case Kind::AnsiStr:
        return at<TArray<char>>(address, 0)->Num != 0 ? at<TArray<char>>(address, 0)->begin() : "";
    case Kind::Name:
        return to_utf8(to_string(name()).view());
    case Kind::Text:
        return to_utf8(at<FText>(address, 0)->string().view());
    default:
        return soft_path_in(*this) != nullptr ? read_soft_path(soft_path_in(*this)) : "";
    }
}

FName Place::name() const {
    return is(Kind::Name) ? *at<FName>(address, 0) : FName{};
}

void Place::set_text(std::string_view text) const {
    const std::u16string wide = to_utf16(text);
    if (is(Kind::Str)) {
        *at<FString>(address, 0) = FString(wide);
    } else if (is(Kind::Name)) {
        *at<FName>(address, 0) = wide.size() <= max_name_length ? make_name(wide) : FName{};
    } else if (is(Kind::Text)) {
        *at<FText>(address, 0) = FText(FString(wide));
    } else if (is(Kind::Utf8Str) || is(Kind::AnsiStr)) {
        clear();
        for (const char unit : text.empty() ? std::string() : std::string(text) + '\0') {
            at<TArray<char>>(address, 0)->add(unit);
        }
    } else if (Bytes path = soft_path_in(*this)) {
        clear();
        write_soft_path(path, text);
    }
}

UObject* Place::object() const {
    UObject* value = is(Kind::Object) || is(Kind::Class) ? *at<UObject*>(address, 0) : nullptr;
    return is_valid(value) ? value : nullptr;
}

UClass* Place::type() const {
    UObject* value = object();
    return value != nullptr && has_cast_flag(value, CASTCLASS_UClass) ? static_cast<UClass*>(value) : nullptr;
}

void Place::set_object(UObject* value) const {
    if (is(Kind::Object) || is(Kind::Class)) {
        *at<UObject*>(address, 0) = value != nullptr && fits(property, value) ? value : nullptr;
    } else if (is(Kind::WeakObject)) {
        *at<FWeakObjectPtr>(address, 0) = FWeakObjectPtr::to(value);
    } else if (is(Kind::Interface) && value != nullptr && struct_of(property) != nullptr) {
        *at<FScriptInterface>(address, 0) = {
            value, interface_address(value, static_cast<UClass*>(struct_of(property)))};
    }
}

FVector Place::triple() const {
    const auto part = [&](int index) { return static_cast<stock::Real>(nth_member(*this, index).number()); };
    return {part(0), part(1), part(2)};
}

void Place::set_triple(FVector value) const {
    nth_member(*this, 0).set_number(value.X);
    nth_member(*this, 1).set_number(value.Y);
    nth_member(*this, 2).set_number(value.Z);
}

int Place::count() const {
    return is(Kind::Array) ? at<FScriptArray>(address, 0)->Num : 0;
}

Place Place::item(int index) const {
    if (index < 0 || index >= count()) {
        return {};
    }
    const FProperty* inner = *inner_properties(property).begin();
    return {inner, inner->element(at<FScriptArray>(address, 0)->Data, index)};
}

Place Place::append() const {
    if (!is(Kind::Array)) {
        return {};
    }
    const FProperty* inner = *inner_properties(property).begin();
    void* added = at<FScriptArray>(address, 0)->add_uninitialized(inner->ElementSize, inner->alignment());
    inner->initialize(std::memset(added, 0, to_size(inner->ElementSize)));
    return item(count() - 1);
}

std::vector<UObject*> Place::objects() const {
    std::vector<UObject*> found;
    for (int i = 0; i < count(); ++i) {
        if (UObject* each = item(i).object()) {
            found.push_back(each);
        }
    }
    return found;
}

void Place::remove(const UObject* object) const {
    if (item(0).is(Kind::Object)) {
        at<TArray<UObject*>>(address, 0)->remove_if([&](const UObject* each) { return each == object; });
    }
}

void Place::add_element(const std::function<void(int part, Place place)>& fill) const {
    if (!is(Kind::Set) && !is(Kind::Map)) {
        return;
    }
    const FScriptSetLayout& layout = *set_layout_of(property);
    const InnerProperties parts = inner_properties(property);
    std::vector<std::max_align_t> storage(to_size(layout.Size) / sizeof(std::max_align_t) + 1);
    for (int i = 0; i < parts.count; ++i) {
        const Place part{parts.first[i], parts.first[i]->in(storage.data())};
        part.property->initialize(part.address);
        fill(i, part);
    }
    if (find_element(property, address, storage.data()) != nullptr) {
        for (const FProperty* part : parts) {
            part->destroy(part->in(storage.data()));
        }
        return;
    }
    auto& set = *at<FScriptSet>(address, 0);
    const int index = set.take_slot(layout);
    std::memcpy(set.element(index, layout), storage.data(), to_size(layout.HashNextIdOffset));
    set.link_new(index, layout, [&](Bytes element) { return parts.first[0]->hash(element); });
}

void Place::assign(Place source) const {
    const Kind kind = kind_at(*this);
    if (is_number_like(kind)) {
        set_number(source.number());
    } else if (kind == Kind::Object || kind == Kind::Class) {
        set_object(source.object());
    } else if (kind != Kind::Opaque && source.is(kind) && inner_properties(property).count == 0 &&
               (kind != Kind::Struct || struct_of(property) == struct_of(source.property))) {
        property->copy(address, source.address, 1);
    }
}

void Place::clear() const {
    if (property != nullptr) {
        property->clear(address);
    }
}

Place member_in(const UStruct* type, const void* container, std::string_view name) {
    const FProperty* member = find_property(type, name);
    return member != nullptr ? Place{member, member->in(container)} : Place{};
}

Place member_of(const UObject* object, std::string_view name) {
    return object != nullptr ? member_in(object->ClassPrivate, object, name) : Place{};
}

bool is_a(const UObject* object, std::string_view class_path) {
    return object != nullptr && object->ClassPrivate->is_child_of(require<UClass>(class_path));
}

void raise_event(UObject* object, std::string_view name, UObject* argument) {
    if (UFunction* event =
            is_valid(object) ? find_function(object->ClassPrivate, make_name(name)) : nullptr) {
        const ParameterBlock block(event);
        if (!block.parameters.empty()) {
            Place{block.parameters[0].property, block.parameters[0].address}.set_object(argument);
        }
        object->ProcessEvent(event, block.data);
    }
}

Place NativeCall::operator[](std::size_t index) const {
    return index < arguments.size() ? Place{arguments[index].property, arguments[index].address} : Place{};
}

} // namespace sandbox
