#include "ue4/engine/screen.hpp"

#include "ue4/engine/construction.hpp"
#include "ue4/engine/place.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace sandbox {
namespace {

constexpr int max_widget_depth = 200;

struct BuiltWidget {
    FWeakObjectPtr widget;
    std::vector<FWeakObjectPtr> children;
    std::string text;
    bool is_visible = true;
    int z_order = 0;
};

Immortal<TArray<UObject*>> viewport_widgets;

auto& built_widgets() {
    static auto& table = *new std::unordered_map<const UObject*, BuiltWidget>;
    return table;
}

// The address of one that was collected may be another's by now.
BuiltWidget* built(const UObject* widget) {
    const auto found = widget != nullptr ? built_widgets().find(widget) : built_widgets().end();
    return found != built_widgets().end() && found->second.widget.get() == widget ? &found->second : nullptr;
}

bool is_user_widget(const UObject* widget) {
    return is_a(widget, "/Script/UMG.UserWidget");
}

// A widget is in one place at most, so what is built is a tree whatever a mod writes into the slots.
void build_widget(UObject* widget, const UObject* parent, int depth) {
    if (widget == nullptr || built(widget) != nullptr || depth > max_widget_depth) {
        return;
    }
    const FWeakObjectPtr survivor = FWeakObjectPtr::to(widget); // A hook may destroy it.
    built_widgets()[widget] = {survivor, {}, {}};
    if (BuiltWidget* above = built(parent)) {
        above->children.push_back(survivor);
    }
    refresh_text(widget);
    refresh_visibility(widget);
    if (!is_user_widget(widget)) {
        for (UObject* child : children_of(widget)) {
            build_widget(child, widget, depth + 1);
        }
        return;
    }
    initialize_widget(widget);
    build_widget(member_of(member_of(survivor.get(), "WidgetTree").object(), "RootWidget").object(), widget,
                 depth + 1);
    raise_event(survivor.get(), "Construct");
}

void release_widget(UObject* widget) {
    if (const BuiltWidget* copy = built(widget)) {
        const BuiltWidget released = *copy;
        built_widgets().erase(widget);
        if (is_user_widget(widget)) {
            raise_event(widget, "Destruct");
        }
        for (const FWeakObjectPtr& child : released.children) {
            release_widget(child.get());
        }
    }
}

bool belongs_to_world(const UObject* widget) {
    for (const UObject* outer = widget->OuterPrivate; outer != nullptr; outer = outer->OuterPrivate) {
        if (outer == GWorld || is_a(outer, "/Script/Engine.GameInstance") ||
            is_a(outer, "/Script/Engine.LocalPlayer") || is_a(outer, "/Script/Engine.GameViewportClient")) {
            return true;
        }
    }
    return false;
}

UClass* slot_class_of(const UObject* panel) {
    for (const std::string name : {"CanvasPanel", "VerticalBox", "HorizontalBox", "Overlay", "Border"}) {
        if (is_a(panel, "/Script/UMG." + name)) {
            return require<UClass>("/Script/UMG." + name + "Slot");
        }
    }
    // The other panels of a dump have their slots' classes beside them.
    FString name = to_string(compiled_class(panel->ClassPrivate)->NamePrivate);
    name.append(u"Slot");
    UObject* found = find_child(compiled_class(panel->ClassPrivate)->OuterPrivate, make_name(name.view()));
    auto* base = require<UClass>("/Script/UMG.PanelSlot");
    auto* type =
        found != nullptr && has_cast_flag(found, CASTCLASS_UClass) ? static_cast<UClass*>(found) : base;
    return type->is_child_of(base) && can_instantiate(type) ? type : base;
}

void collect_texts(const UObject* widget, std::vector<std::string>& texts, int depth) {
    const BuiltWidget* copy = built(widget);
    if (copy == nullptr || !copy->is_visible || depth > max_widget_depth) {
        return;
    }
    if (!copy->text.empty()) {
        texts.push_back(copy->text);
    }
    for (const FWeakObjectPtr& child : copy->children) {
        collect_texts(child.get(), texts, depth + 1);
    }
}

} // namespace

TArray<UObject*>& screen_widgets() {
    return viewport_widgets.value;
}

void initialize_widget(UObject* widget) {
    if (const Place tree = member_of(widget, "WidgetTree"); tree.object() == nullptr) {
        tree.set_object(NewObject(widget, require<UClass>("/Script/UMG.WidgetTree")));
        raise_event(widget, "OnInitialized");
    }
}

bool add_to_screen(UObject* widget, int z_order) {
    if (object_member(GEngine, "GameViewport") == nullptr || built(widget) != nullptr ||
        parent_of(widget) != nullptr || !belongs_to_world(widget)) {
        return false;
    }
    viewport_widgets->add(widget);
    build_widget(widget, nullptr, 0);
    if (BuiltWidget* copy = built(widget)) {
        copy->z_order = z_order;
    }
    return true;
}

bool is_on_screen(const UObject* widget) {
    return std::ranges::count(viewport_widgets.value, widget) != 0;
}

void clear_screen() {
    std::vector<FWeakObjectPtr> widgets;
    for (const UObject* widget : TArray<UObject*>(std::move(viewport_widgets.value))) {
        widgets.push_back(FWeakObjectPtr::to(widget));
    }
    for (const FWeakObjectPtr& widget : widgets) {
        release_widget(widget.get());
    }
}

UObject* add_child(UObject* panel, UObject* widget) {
    const UObject* ancestor = panel;
    for (int depth = 0; ancestor != nullptr && ancestor != widget && depth < max_widget_depth; ++depth) {
        ancestor = parent_of(ancestor);
    }
    if (widget == nullptr || ancestor != nullptr ||
        (is_a(panel, "/Script/UMG.ContentWidget") && !children_of(panel).empty())) {
        return nullptr;
    }
    remove_from_parent(widget);
    UObject* slot = NewObject(panel, slot_class_of(panel));
    member_of(slot, "Parent").set_object(panel);
    member_of(slot, "Content").set_object(widget);
    member_of(widget, "Slot").set_object(slot);
    member_of(panel, "Slots").append().set_object(slot);
    if (built(panel) != nullptr) {
        build_widget(widget, panel, 0);
    }
    return slot;
}

std::vector<UObject*> children_of(const UObject* panel) {
    std::vector<UObject*> children;
    for (const UObject* slot : member_of(panel, "Slots").objects()) {
        if (UObject* child = member_of(slot, "Content").object()) {
            children.push_back(child);
        }
    }
    return children;
}

UObject* parent_of(const UObject* widget) {
    return member_of(member_of(widget, "Slot").object(), "Parent").object();
}

void remove_from_parent(UObject* widget) {
    if (const UObject* parent = parent_of(widget)) {
        const UObject* slot = member_of(widget, "Slot").object();
        member_of(parent, "Slots").remove(slot);
        member_of(slot, "Parent").clear();
        member_of(slot, "Content").clear();
        member_of(widget, "Slot").clear();
        if (BuiltWidget* above = built(parent)) {
            std::erase(above->children, FWeakObjectPtr::to(widget));
        }
    } else if (!is_on_screen(widget)) {
        return; // A tree's root stays where it is.
    }
    viewport_widgets->remove_if([&](const UObject* each) { return each == widget || each == nullptr; });
    release_widget(widget);
}

void refresh_text(const UObject* widget) {
    if (BuiltWidget* copy = built(widget); copy != nullptr && is_a(widget, "/Script/UMG.TextBlock")) {
        copy->text = member_of(widget, "Text").text();
    }
}

void refresh_visibility(const UObject* widget) {
    constexpr int collapsed = 1;
    constexpr int hidden = 2;
    if (BuiltWidget* copy = built(widget)) {
        const int visibility = member_of(widget, "Visibility").integer();
        copy->is_visible = visibility != collapsed && visibility != hidden;
    }
}

bool is_visible(const UObject* widget) {
    return built(widget) != nullptr && built(widget)->is_visible;
}

const std::string* shown_text(const UObject* widget) {
    return built(widget) != nullptr ? &built(widget)->text : nullptr;
}

std::vector<std::string> texts_on_screen() {
    std::multimap<int, const UObject*> widgets;
    for (const UObject* widget : viewport_widgets.value) {
        if (const BuiltWidget* copy = built(widget)) {
            widgets.emplace(copy->z_order, widget);
        }
    }
    std::vector<std::string> texts;
    for (const auto& [z_order, widget] : widgets) {
        collect_texts(widget, texts, 0);
    }
    return texts;
}

} // namespace sandbox
