#include "ue4/engine/collector.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/components.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/data_tables.hpp"
#include "ue4/engine/frame.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/screen.hpp"
#include "ue4/engine/subobjects.hpp"
#include "ue4/engine/world.hpp"

#include <thread>
#include <unordered_map>
#include <vector>

namespace sandbox {

bool GIsGarbageCollecting = false;
bool purge_is_due = false;
CriticalSection collector_lock;

// Its format is the engine's secret. Offsets are fixed when it is assembled.
struct TokenStream {
    const UClass* assembled_for;
    std::vector<const FProperty*> members;
    void (*add_referenced_objects)(UObject* object, void* collector);
};

namespace {

// Held here too, because a leak checker does not look into the engine's memory.
auto& token_streams() {
    static auto& streams = *new std::unordered_map<const UClass*, TokenStream>;
    return streams;
}

// The game thread links the first class.
[[gnu::noinline]] bool is_in_game_thread() {
    static const std::thread::id game_thread = std::this_thread::get_id();
    return std::this_thread::get_id() == game_thread;
}

[[gnu::noinline]] void fail_for_class(const char16_t* format, const UClass* type) {
    std::string message = to_utf8(format);
    fatal("%s", message.replace(message.find("%s"), 2, to_utf8(path_of(type).view())).c_str());
}

// Calls `visit(ubergraph, locals)` for each persistent frame of the object.
template <class Visitor>
void for_each_persistent_frame(const UObject* object, const UClass* type, Visitor visit) {
    for (; type != nullptr; type = static_cast<UClass*>(type->SuperStruct)) {
        const UFunction* ubergraph = ubergraph_of(type);
        if (Bytes locals = ubergraph != nullptr ? persistent_frame(object, ubergraph) : nullptr) {
            visit(ubergraph, locals);
        }
    }
}

class Marker {
public:
    void mark_from_roots() {
        const int count = object_table().NumElements();
        if constexpr (stock::unreachable_flag_moves) {
            std::swap(GReachableObjectFlag, GMaybeUnreachableObjectFlag);
        }
        for (int i = GUObjectArray->ObjFirstGCIndex; !stock::unreachable_flag_moves && i < count; ++i) {
            item_at(i).Flags |= item_at(i).Object != nullptr ? unreachable_flag() : 0;
        }
        // Permanent objects are neither freed nor looked into, so they keep nothing.
        for (int i = GUObjectArray->ObjFirstGCIndex; i < count; ++i) {
            if (is_root(i)) {
                keep(item_at(i).Object);
            }
        }
        for (UObject*& actor : world_actors()) {
            trace_reference(actor);
        }
        for (UObject*& widget : screen_widgets()) {
            trace_reference(widget);
        }
        while (!pending_.empty()) {
            UObject* object = pending_.back();
            pending_.pop_back();
            trace_object(object);
        }
        if constexpr (stock::unreachable_flag_moves) {
            std::swap(GUnreachableObjectFlag, GMaybeUnreachableObjectFlag);
        }
    }

private:
    void keep(UObject* object) {
        const std::int32_t unreached =
            stock::unreachable_flag_moves ? GMaybeUnreachableObjectFlag : unreachable_flag();
        if (object != nullptr && (item_of(object).Flags & unreached) != 0) {
            item_of(object).Flags = (item_of(object).Flags & ~unreached) | GReachableObjectFlag;
            pending_.push_back(object);
        }
    }

    void trace_reference(UObject*& reference) {
        if (reference != nullptr && is_garbage(reference)) {
            reference = nullptr;
        }
        keep(reference);
    }

    void trace_object(UObject* object) {
        keep(object->ClassPrivate);
        keep(object->OuterPrivate);
        trace_tokens(object);
        for_each_persistent_frame(
            object, object->ClassPrivate->ReferenceTokenStream->assembled_for,
            [&](const UFunction* ubergraph, Bytes locals) { trace_members(ubergraph, locals); });
        if (has_cast_flag(object, CASTCLASS_UStruct)) {
            trace_type(static_cast<UStruct*>(object));
        }
        if (stock::properties_are_objects && has_cast_flag(object, CASTCLASS_FProperty)) {
            for (FProperty* inner : inner_properties(reinterpret_cast<FProperty*>(object))) {
                keep(reinterpret_cast<UObject*>(inner));
            }
        }
    }

    // A rooted type keeps only what the engine itself put into it.
    void trace_type(const UStruct* type) {
        const bool rooted = is_root(type->InternalIndex);
        if (rooted && !is_linked_by_engine(type)) {
            return;
        }
        keep(type->SuperStruct);
        for (UField* child = type->Children; child != nullptr; child = child->Next) {
            if (!rooted || !has_cast_flag(child, CASTCLASS_UStruct) ||
                is_linked_by_engine(static_cast<UStruct*>(child))) {
                keep(child);
            }
        }
        for (UObject* used : type->ScriptAndPropertyObjectReferences) {
            keep(used);
        }
        if (has_cast_flag(type, CASTCLASS_UClass)) {
            keep(static_cast<const UClass*>(type)->ClassDefaultObject);
        }
    }

    void trace_tokens(UObject* object) {
        const UClass* type = object->ClassPrivate;
        if ((type->ClassFlags & CLASS_TokenStreamAssembled) == 0 || type->ReferenceTokenStream == nullptr) {
            fatal("the collector has met an object whose class has no token stream");
        }
        for (const FProperty* member : type->ReferenceTokenStream->members) {
            trace_member(member, object);
        }
        type->ReferenceTokenStream->add_referenced_objects(object, this);
        for (UObject*& component : components_of(object)) {
            trace_reference(component);
        }
        for (const Row& row : rows_of(object)) {
            trace_members(row_struct_of(object), row.value);
        }
    }

    void trace_member(const FProperty* member, void* container) {
        for (int i = 0; i < member->ArrayDim; ++i) {
            trace_value(member, member->element(member->in(container), i));
        }
    }

    void trace_members(const UStruct* type, void* container) {
        for (const FProperty* member = type->RefLink; member != nullptr; member = member->NextRef) {
            trace_member(member, container);
        }
    }

    void trace_value(const FProperty* property, Bytes value) {
        if (property->is_a(CASTCLASS_FObjectProperty | CASTCLASS_FInterfaceProperty)) {
            trace_reference(*at<UObject*>(value, 0));
        } else if (property->is_a(CASTCLASS_FStructProperty)) {
            trace_members(struct_of(property), value);
        } else if (property->is_a(CASTCLASS_FArrayProperty)) {
            const FProperty* inner = static_cast<const FArrayProperty*>(property)->Inner;
            const FScriptArray& array = *at<FScriptArray>(value, 0);
            for (int i = 0; i < array.Num; ++i) {
                trace_value(inner, inner->element(array.Data, i));
            }
        } else if (const FScriptSetLayout* layout = set_layout_of(property)) {
            at<FScriptSet>(value, 0)->for_each(*layout, [&](Bytes element) {
                for (const FProperty* part : inner_properties(property)) {
                    trace_value(part, part->in(element));
                }
            });
        } else if (property->is_a(CASTCLASS_FOptionalProperty)) {
            const auto* optional = static_cast<const FOptionalProperty*>(property);
            if (optional->is_set(value)) {
                trace_value(optional->ValueProperty, value);
            }
        }
    }

    std::vector<UObject*> pending_;
};

void destroy_members(UObject* object) {
    for_each_persistent_frame(object, object->ClassPrivate, [](const UFunction* ubergraph, Bytes locals) {
        destroy_struct(ubergraph, locals, 1);
        FMemory::Free(locals);
    });
    forget_sparse_delegates(object);
    forget_components(object);
    forget_subobjects(object);
    free_rows(object);
    destroy_struct(object->ClassPrivate, object, 1);
}

// The C++ destructor: what the vtable has, and then the members of the compiled class.
void run_destructor(UObject* object, const FProperty* first) {
    object->vptr[destructor_slot].destruct(object);
    for (const FProperty* member = first; member != nullptr; member = member->PropertyLinkNext) {
        member->destroy(member->in(object));
    }
}

void sweep() {
    // Last first, so that the next objects get the same slots and addresses in the same order.
    std::vector<UObject*> dead;
    for (int i = object_table().NumElements() - 1; i >= GUObjectArray->ObjFirstGCIndex; --i) {
        if ((item_at(i).Flags & unreachable_flag()) != 0) {
            dead.push_back(item_at(i).Object);
        }
    }
    // Each pass needs what the next one takes apart: an object's class may be dying with it.
    std::vector<const FProperty*> compiled;
    for (UObject* object : dead) {
        compiled.push_back(compiled_class(object->ClassPrivate)->PropertyLink);
        object->ObjectFlags |= RF_BeginDestroyed | RF_FinishDestroyed;
        if (has_cast_flag(object, CASTCLASS_UStruct)) {
            clear_function_caches();
        }
        forget_path(object);
        destroy_members(object);
    }
    for (UObject* object : dead) {
        free_index(object);
    }
    for (std::size_t i = 0; i < dead.size(); ++i) {
        run_destructor(dead[i], compiled[i]);
        FMemory::Free(dead[i]);
    }
}

} // namespace

SANDBOX_OPAQUE void AssembleReferenceTokenStream(UClass* type, bool force) {
    if (!is_in_game_thread()) {
        fail_for_class(
            u"AssembleReferenceTokenStream for %s called on a non-game thread while GC is not locked.", type);
    }
    if ((type->ClassFlags & CLASS_TokenStreamAssembled) != 0 && !force) {
        return;
    }
    release_token_stream(type);
    type->ReferenceTokenStream = &(token_streams()[type] = {type, {}, type->ClassAddReferencedObjects});
    for (const FProperty* member = type->RefLink; member != nullptr; member = member->NextRef) {
        type->ReferenceTokenStream->members.push_back(member);
    }
    type->ClassFlags |= CLASS_TokenStreamAssembled;
}

void release_token_stream(UClass* type) {
    if (type->ReferenceTokenStream != nullptr && type->ReferenceTokenStream->assembled_for != type) {
        fatal("a class that is freed has another's token stream");
    }
    token_streams().erase(type);
}

void find_garbage() {
    const ScopeLock lock(collector_lock);
    purge_garbage();
    GIsGarbageCollecting = true;
    Marker().mark_from_roots();
    GIsGarbageCollecting = false;
    purge_is_due = true;
}

void purge_garbage() {
    const ScopeLock lock(collector_lock);
    if (std::exchange(purge_is_due, false)) {
        GIsGarbageCollecting = true;
        sweep();
        GIsGarbageCollecting = false;
    }
}

void collect_garbage() {
    const ScopeLock lock(collector_lock);
    find_garbage();
    purge_garbage();
}

} // namespace sandbox
