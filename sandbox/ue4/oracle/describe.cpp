// Values as canonical text. Nothing is followed before it has been checked, so a malformed value ends in a
// message and not in a wild read.
#include "common/oracle/description.hpp"
#include "common/schema/schema.hpp"
#include "common/schema/unicode.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/soft_pointer.hpp"
#include "ue4/engine/text.hpp"
#include "ue4/oracle/values.hpp"

#include <algorithm>
#include <bit>

namespace sandbox {
namespace {

using Property = const FProperty*;

std::string text_of(FName name) {
    return to_utf8(to_string(name).view());
}

std::string text_of(const UObject* object) {
    return to_utf8(path_of(object).view());
}

class Describer : public Description<Describer> {
public:
    explicit Describer(const UFunction* function) : function_(function) {}

    std::string list(const Variables& variables) {
        out_ = "{";
        for (const auto& [property, address] : variables) {
            separate();
            whole(property, address);
        }
        return std::move(out_) + '}';
    }

    void expect(bool condition, const char* problem) const {
        if (condition) {
            return;
        }
        std::string place;
        for (Property step : trail_) {
            place.append(place.empty() ? "" : ".").append(text_of(step->NamePrivate));
        }
        fatal("malformed value in %s, at %s: %s", text_of(function_).c_str(), place.c_str(), problem);
    }

private:
    void whole(Property property, Bytes value) {
        trail_.push_back(property);
        expect(trail_.size() <= max_depth, "it nests without end");
        if (property->ArrayDim == 1) {
            element(property, value);
        } else {
            sequence("fixed{", property, value, property->ArrayDim);
        }
        trail_.pop_back();
    }

    void sequence(const char* opening, Property property, const void* values, int count) {
        out_ += opening;
        for (int i = 0; i < count; ++i) {
            separate();
            element(property, property->element(values, i));
        }
        out_ += '}';
    }

    void element(Property property, Bytes value) {
        switch (const Kind kind = kind_of(property)) {
        case Kind::Float:
            return real(*at<float>(value, 0));
        case Kind::Double:
            return real(*at<double>(value, 0));
        case Kind::Bool:
            out_ += static_cast<const FBoolProperty*>(property)->get(value) ? "true" : "false";
            return;
        case Kind::Enum:
            return element(static_cast<const FEnumProperty*>(property)->UnderlyingProp, value);
        case Kind::Name:
            return quote(text_of(*at<FName>(value, 0)));
        case Kind::Str:
        case Kind::Utf8Str:
        case Kind::AnsiStr:
            return quote(string(*at<FScriptArray>(value, 0), kind));
        case Kind::Text:
            expect(at<FText>(value, 0)->is_constructed(),
                   "the text was never constructed, or has been freed");
            return quote(string(at<FText>(value, 0)->string(), Kind::Str));
        case Kind::Object:
        case Kind::Class:
            return reference(property, *at<UObject*>(value, 0));
        case Kind::WeakObject:
        case Kind::LazyObject:
            return reference(property, at<FWeakObjectPtr>(value, 0)->get());
        case Kind::SoftObject:
        case Kind::SoftClass:
            return soft(property, value);
        case Kind::Interface:
            return interface(static_cast<UClass*>(struct_of(property)), *at<FScriptInterface>(value, 0));
        case Kind::Struct:
            return structure(struct_of(property), value);
        case Kind::Array:
            return array(static_cast<const FArrayProperty*>(property)->Inner, *at<FScriptArray>(value, 0));
        case Kind::Set:
        case Kind::Map:
            return set(property, *at<FScriptSet>(value, 0));
        case Kind::Optional:
            return optional(static_cast<const FOptionalProperty*>(property), value);
        case Kind::Delegate:
            return delegate(*at<FScriptDelegate>(value, 0));
        case Kind::MulticastDelegate:
        case Kind::MulticastInlineDelegate:
            return multicast(*at<FMulticastScriptDelegate>(value, 0));
        case Kind::FieldPath:
            return field_path(*at<FFieldPath>(value, 0));
        case Kind::MulticastSparseDelegate:
        case Kind::Opaque:
            out_ += "opaque";
            return;
        default:
            return integer(value, info(kind).size, kind <= Kind::Int64);
        }
    }

    void expect_live(const UObject* object) const {
        expect(is_live_object(object), "the object pointer is stale, or never was one");
    }

    void reference(Property property, const UObject* object) {
        if (object == nullptr) {
            return tagged("object", {});
        }
        expect_live(object);
        const auto fits = [](const UClass* type, const UObject* wanted) {
            const auto* base = static_cast<const UClass*>(wanted);
            return base == nullptr || type->is_child_of(base) || implements(type, base);
        };
        expect(fits(object->ClassPrivate, struct_of(property)), "the object is not of the property's class");
        if (kind_of(property) == Kind::Class) {
            const auto* type = static_cast<const UClass*>(object);
            expect(has_cast_flag(object, CASTCLASS_UClass) && !type->lacks_its_chain() &&
                       fits(type, static_cast<const FClassProperty*>(property)->MetaClass),
                   "the class does not derive from the property's meta class");
        }
        tagged("object", text_of(object));
    }

    void soft(Property property, Bytes value) {
        std::string path;
        for (int i = 0; i < stock::soft_path_names; ++i) {
            if (const FName name = soft_asset_names(property, value)[i]; name != FName{}) {
                path += (i == 0 ? "" : ".") + text_of(name);
            }
        }
        const std::string below =
            string(soft_sub_path(property, value), soft_path_character_size == 2 ? Kind::Str : Kind::Utf8Str);
        if (!below.empty()) {
            path += ':' + below;
        }
        const UObject* cached = at<FWeakObjectPtr>(value, 0)->get();
        expect(cached == nullptr || lower_case(text_of(cached)) == lower_case(path),
               "the soft pointer caches an object that its path does not name");
        tagged("soft", path);
    }

    void interface(const UClass* type, const FScriptInterface& value) {
        if (value.Object == nullptr) {
            expect(value.Interface == nullptr, "the interface pointer has no object");
            return tagged("object", {});
        }
        expect_live(value.Object);
        if (type != nullptr) {
            expect(implements(value.Object->ClassPrivate, type),
                   "the object does not implement the interface");
            expect(value.Interface == interface_address(value.Object, type),
                   "the interface pointer is not the object's sub-object");
        }
        tagged("object", text_of(value.Object));
    }

    void structure(const UStruct* type, Bytes value) {
        const StructCode* code = struct_code(type);
        expect(code == nullptr || code->is_constructed(value),
               "the struct was never constructed, or has been destroyed");
        std::vector<Property> members;
        for (Property member = type->PropertyLink; member != nullptr; member = member->PropertyLinkNext) {
            // After those at the same offset, so that bit-fields keep their order.
            members.insert(
                std::ranges::upper_bound(members, member->Offset_Internal, {}, &FProperty::Offset_Internal),
                member);
        }
        out_ += "struct{";
        for (Property member : members) {
            separate();
            out_ += '[';
            quote(text_of(member->NamePrivate));
            out_ += "]=";
            whole(member, member->in(value));
        }
        out_ += '}';
    }

    void array(Property inner, const FScriptArray& elements) {
        expect_storage(elements, inner->ElementSize, inner->alignment());
        sequence("array{", inner, elements.Data, elements.Num);
    }

    void expect_slots(const FScriptSet& set, const FScriptSetLayout& layout) const {
        expect_storage(set.Slots, layout.SparseSize, layout.SparseAlignment);
        expect(set.NumBits == set.Slots.Num && set.NumBits <= set.MaxBits &&
                   (set.HeapBits != nullptr || set.MaxBits <= 128),
               "its bit array does not match its slots");
        if (set.HeapBits != nullptr) {
            expect_block(set.HeapBits, (to_size(set.MaxBits) + 31) / 32 * 4);
        }
        int used = 0;
        set.for_each(layout, [&](Bytes /*element*/) { ++used; });
        expect(used == set.count(), "its bit array does not match its count of free slots");
        int previous = -1;
        // A set that was zeroed has 0 here, which the engine does not read while no slot is free.
        int index = set.NumFreeIndices == 0 && set.FirstFreeIndex == 0 ? -1 : set.FirstFreeIndex;
        for (int i = 0; i < set.NumFreeIndices; ++i) {
            expect(index >= 0 && index < set.Slots.Num && !set.is_used(index),
                   "its free list leaves the free slots");
            const FreeLink& link = *at<FreeLink>(set.element(index, layout), 0);
            expect(link.previous == previous, "its free list is not linked both ways");
            previous = std::exchange(index, link.next);
        }
        expect(index == -1, "its free list does not end");
    }

    void expect_buckets(FScriptSet& set, const FScriptSetLayout& layout) const {
        expect(set.HashSize == 0 || (set.HashSize > 0 && std::has_single_bit(to_size(set.HashSize))),
               "its number of buckets is not a power of two");
        if (set.HeapBuckets != nullptr || set.HashSize > 1) {
            expect_block(set.HeapBuckets, to_size(set.HashSize) * sizeof(std::int32_t));
        }
        int linked = 0;
        for (int bucket = 0; bucket < set.HashSize; ++bucket) {
            for (int i = set.bucket(static_cast<std::uint32_t>(bucket)); i != -1;
                 i = set.next_in_bucket(i, layout)) {
                expect(i >= 0 && i < set.Slots.Num && set.is_used(i) && ++linked <= set.count(),
                       "a hash chain leaves the elements, or loops");
                expect(set.bucket_index(i, layout) == bucket, "an element's HashIndex is not its bucket");
            }
        }
    }

    std::string apart(Property property, Bytes value) {
        std::string outer = std::exchange(out_, {});
        element(property, value);
        return std::exchange(out_, std::move(outer));
    }

    void set(Property property, FScriptSet& elements) {
        const FScriptSetLayout& layout = *set_layout_of(property);
        expect_slots(elements, layout);
        expect_buckets(elements, layout);
        const InnerProperties parts = inner_properties(property);
        const bool is_map = parts.count == 2;
        std::vector<std::pair<std::string, std::string>> entries;
        elements.for_each(layout, [&](Bytes entry) {
            entries.emplace_back(apart(parts.first[0], entry),
                                 is_map ? apart(parts.first[1], parts.first[1]->in(entry)) : "");
        });
        // Only now is every key known to be fit to hash and compare.
        elements.for_each(layout, [&](Bytes entry) {
            expect(find_element(property, &elements, entry) == entry,
                   "an element cannot be found through its hash bucket, or its key occurs twice");
        });
        std::ranges::sort(entries);
        out_ += is_map ? "map{" : "set{";
        for (const auto& [key, mapped] : entries) {
            separate();
            if (is_map) {
                out_.append("{").append(key).append(",").append(mapped).append("}");
            } else {
                out_ += key;
            }
        }
        out_ += '}';
    }

    void optional(const FOptionalProperty* property, Bytes value) {
        if (!property->is_set(value)) {
            out_ += "unset";
            return;
        }
        out_ += "optional(";
        element(property->ValueProperty, value);
        out_ += ')';
    }

    void delegate(const FScriptDelegate& value) {
        const UObject* object = value.Object.get();
        if (object == nullptr || value.FunctionName == FName{}) {
            out_ += "unbound";
            return;
        }
        out_ += "delegate(";
        quote(text_of(object));
        out_ += ',';
        quote(text_of(value.FunctionName));
        out_ += ')';
    }

    void multicast(const FMulticastScriptDelegate& list) {
        expect_storage(list, sizeof(FScriptDelegate));
        out_ += "multicast{";
        for (const FScriptDelegate& entry : list) {
            separate();
            delegate(entry);
        }
        out_ += '}';
    }

    void field_path(const FFieldPath& value) {
        expect_storage(value.Path, sizeof(FName));
        const UObject* owner = value.ResolvedOwner.get();
        if (value.Path.Num == 0 || owner == nullptr) {
            expect(value.ResolvedField == nullptr ||
                       (value.Path.Num != 0 && value.ResolvedOwner != FWeakObjectPtr{}),
                   "the field path has a field but no path or owner");
            return tagged("fieldpath", {});
        }
        expect(has_cast_flag(owner, CASTCLASS_UStruct), "the field path's owner is not a type");
        expect(value.ResolvedField == nullptr || (live_block_size(value.ResolvedField) >= sizeof(Field) &&
                                                  value.ResolvedField->NamePrivate == value.Path[0]),
               "the field path caches a field that it does not name");
        std::string path = text_of(owner);
        for (int i = value.Path.Num - 1; i >= 0; --i) {
            path += ':' + text_of(value.Path[i]);
        }
        tagged("fieldpath", path);
    }

    const UFunction* function_;
    std::vector<Property> trail_;
};

} // namespace

std::string describe(const UFunction* function, const Variables& variables) {
    return Describer(function).list(variables);
}

} // namespace sandbox
