// /Script/UMG, as far as text on the screen needs it. Offsets and sizes are not a game's.
#include "ue4/content/natives.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/screen.hpp"

#include <algorithm>

namespace sandbox {
namespace {

constexpr std::uint32_t cosmetic = final_callable | FUNC_BlueprintCosmetic;
constexpr std::uint32_t takes_struct = final_callable | FUNC_HasDefaults;
constexpr std::uint64_t owned = CPF_ExportObject | CPF_InstancedReference | object_ptr;
constexpr std::uint64_t shown = visible | CPF_BlueprintReadOnly;

// A dump that has no class flags does not make it any less abstract.
void add_abstract_class(Declarer& declare, std::string_view name, std::string_view super) {
    Entry& type = declare.add_class(name, super);
    type.flags |= CLASS_Abstract;
    type.essential = true;
}

void declare_slate(Declarer& declare) {
    declare.package("/Script/SlateCore");
    declare.add_counted_enum("ESlateColorStylingMode", EnumForm::EnumClass,
                             stock::major == 4
                                 ? "UseColor_Specified UseColor_Specified_Link UseColor_Foreground "
                                   "UseColor_Foreground_Subdued UseColor_MAX"
                                 : "UseColor_Specified UseColor_ColorTable UseColor_Foreground "
                                   "UseColor_Foreground_Subdued UseColor_UseStyle UseColor_MAX");
    declare.add_counted_enum("EHorizontalAlignment", EnumForm::Regular,
                             "HAlign_Fill HAlign_Left HAlign_Center HAlign_Right HAlign_MAX");
    declare.add_struct("Margin", automatic, 4, plain_struct);
    declare.members("Float Left, Float Top, Float Right, Float Bottom", visible);
    declare.add_struct("SlateColor", by_generation(40, 20), by_generation(8, 4), STRUCT_Native);
    declare.members("LinearColor SpecifiedColor, Byte<ESlateColorStylingMode> ColorUseRule", visible);
    declare.add_struct("FontOutlineSettings", automatic, 8, STRUCT_Native | STRUCT_NoDestructor);
    declare.members("Int OutlineSize, Bool bSeparateFillAlpha, Bool bApplyOutlineToDropShadows, "
                    "Object* OutlineMaterial, LinearColor OutlineColor",
                    visible);
    declare.add_struct("SlateFontInfo", 96, 8, STRUCT_Native);
    declare.members("Object* FontObject, Object* FontMaterial, FontOutlineSettings OutlineSettings", visible);
    declare.member("Name TypefaceFontName", 64, visible);
    declare.members(stock::engine.at_least(5, 3) ? "Float Size, Int LetterSpacing"
                                                 : "Int Size, Int LetterSpacing",
                    visible);

    declare.package("/Script/Slate");
    declare.add_counted_enum("ETextJustify", EnumForm::Namespaced, "Left Center Right ETextJustify_MAX");
    declare.add_struct("Anchors", automatic, 4, STRUCT_Native | STRUCT_NoDestructor);
    declare.members("Vector2D Minimum, Vector2D Maximum", visible);
}

void is_in_viewport(Call call) {
    call.result.set_integer(is_on_screen(call.self) ? 1 : 0);
}

void leave_parent(Call call) {
    remove_from_parent(call.self);
}

void add_to_viewport(Call call) {
    call.result.set_integer(add_to_screen(call.self, call[0].integer()) ? 1 : 0);
}

// Nothing is laid out, so a place in the viewport has no effect.
void place_in_viewport(Call /*call*/) {}

void declare_widget(Declarer& declare) {
    constexpr bool any_widget_can_be_shown = stock::engine.at_least(5, 1);
    declare.add_counted_enum(
        "ESlateVisibility", EnumForm::EnumClass,
        "Visible Collapsed Hidden HitTestInvisible SelfHitTestInvisible ESlateVisibility_MAX");
    declare.add_class("Visual", "Object");
    add_abstract_class(declare, "Widget", "Visual");
    declare.members("PanelSlot* Slot", owned | shown);
    declare.members("Enum<ESlateVisibility,Byte> Visibility, Float RenderOpacity", shown);
    declare_natives(
        declare,
        {
            {"SetVisibility", callable, "Enum<ESlateVisibility,Byte> InVisibility",
             [](Call call) {
                 set_namesake(call);
                 refresh_visibility(call.self);
             }},
            {"GetVisibility", pure_getter, "-> Enum<ESlateVisibility,Byte>", get_namesake},
            {"IsVisible", pure_getter, "-> Bool",
             [](Call call) { call.result.set_integer(is_visible(call.self) ? 1 : 0); }},
            {"SetRenderOpacity", final_callable, "Float InOpacity", set_namesake},
            {"GetParent", pure_getter, "-> PanelWidget*",
             [](Call call) { call.result.set_object(parent_of(call.self)); }},
            {"RemoveFromParent", callable, "", leave_parent},
            {"IsInViewport", cosmetic | pure_getter, "-> Bool", is_in_viewport, any_widget_can_be_shown},
        });

    declare.add_class("WidgetTree", "Object");
    declare.members("Widget* RootWidget", owned);
    add_abstract_class(declare, "UserWidget", "Widget");
    declare.members("LinearColor ColorAndOpacity", shown);
    declare.members("WidgetTree* WidgetTree", CPF_Transient | CPF_DuplicateTransient | object_ptr);
    for (const char* event : {"OnInitialized", "Construct", "Destruct"}) {
        declare.function(event, script_event | FUNC_BlueprintCosmetic | exported, "");
    }
    declare_natives(
        declare,
        {
            {"AddToViewport", cosmetic, "Int ZOrder", add_to_viewport},
            {"AddToPlayerScreen", cosmetic, "Int ZOrder -> Bool", add_to_viewport},
            {"IsInViewport", cosmetic | pure_getter, "-> Bool", is_in_viewport, !any_widget_can_be_shown},
            {"RemoveFromViewport", cosmetic, "", leave_parent},
            {"SetColorAndOpacity", cosmetic | takes_struct, "LinearColor InColorAndOpacity", set_namesake},
            {"SetPositionInViewport", cosmetic | takes_struct, "Vector2D Position, Bool bRemoveDPIScale",
             place_in_viewport},
            {"SetAlignmentInViewport", cosmetic | takes_struct, "Vector2D Alignment", place_in_viewport},
            {"SetDesiredSizeInViewport", cosmetic | takes_struct, "Vector2D Size", place_in_viewport},
            {"SetAnchorsInViewport", cosmetic, "Anchors Anchors", place_in_viewport},
        });
}

void add_to_panel(Call call) {
    call.result.set_object(add_child(call.self, call[0].object()));
}

void clear_children(Call call) {
    std::vector<FWeakObjectPtr> children; // A hook on Destruct may destroy some.
    for (const UObject* child : children_of(call.self)) {
        children.push_back(FWeakObjectPtr::to(child));
    }
    for (const FWeakObjectPtr& child : children) {
        child.get() != nullptr ? remove_from_parent(child.get()) : void();
    }
}

void remove_child(Call call, UObject* child) {
    if (child != nullptr && parent_of(child) == call.self) {
        remove_from_parent(child);
        call.result.set_integer(1);
    }
}

UObject* child_at(Call call) {
    return member_of(member_of(call.self, "Slots").item(call[0].integer()).object(), "Content").object();
}

void declare_panel(Declarer& declare) {
    declare.add_class("PanelSlot", "Visual");
    declare.members("PanelWidget* Parent, Widget* Content", owned);
    add_abstract_class(declare, "PanelWidget", "Widget");
    declare.members("Array<PanelSlot*> Slots", CPF_ExportObject | CPF_ContainsInstancedReference);
    declare_natives(declare,
                    {
                        {"AddChild", final_callable, "Widget* Content -> PanelSlot*", add_to_panel},
                        {"RemoveChild", final_callable, "Widget* Content -> Bool",
                         [](Call call) { remove_child(call, call[0].object()); }},
                        {"RemoveChildAt", final_callable, "Int Index -> Bool",
                         [](Call call) { remove_child(call, child_at(call)); }},
                        {"ClearChildren", callable, "", clear_children},
                        {"GetChildrenCount", pure_getter, "-> Int",
                         [](Call call) { call.result.set_integer(member_of(call.self, "Slots").count()); }},
                        {"GetChildAt", pure_getter, "Int Index -> Widget*",
                         [](Call call) { call.result.set_object(child_at(call)); }},
                    });
    for (const std::string box : {"VerticalBox", "HorizontalBox", "Overlay", "Border"}) {
        declare.add_class(box + "Slot", "PanelSlot");
        declare.members("Margin Padding, Byte<EHorizontalAlignment> HorizontalAlignment", shown);
        declare_natives(declare, {
                                     {"SetPadding", final_callable, "Margin InPadding", set_namesake},
                                     {"SetHorizontalAlignment", final_callable,
                                      "Byte<EHorizontalAlignment> InHorizontalAlignment", set_namesake},
                                 });
        if (box != "Border") {
            declare.add_class(box, "PanelWidget");
            declare_natives(declare, {{("AddChildTo" + box).c_str(), final_callable,
                                       ("Widget* Content -> " + box + "Slot*").c_str(), add_to_panel}});
        }
    }
    add_abstract_class(declare, "ContentWidget", "PanelWidget");
    declare_natives(declare, {
                                 {"SetContent", final_callable, "Widget* Content -> PanelSlot*",
                                  [](Call call) {
                                      clear_children(call);
                                      add_to_panel(call);
                                  }},
                                 {"GetContent", pure_getter, "-> Widget*",
                                  [](Call call) { call.result.set_object(child_at(call)); }},
                             });
    declare.add_class("Border", "ContentWidget");
    declare.members("Margin Padding, LinearColor BrushColor", shown);
    declare_natives(declare, {
                                 {"SetPadding", final_callable, "Margin InPadding", set_namesake},
                                 {"SetBrushColor", takes_struct, "LinearColor InBrushColor", set_namesake},
                             });
}

Place layout_of(Call call) {
    return member_of(call.self, "LayoutData");
}

// A slot's position and size are the two halves of its offsets.
void exchange_offsets(Call call, const char* x, const char* y) {
    for (const auto& [axis, offset] : {std::pair{"X", x}, {"Y", y}}) {
        const Place stored = layout_of(call)["Offsets"][offset];
        call.arguments.empty() ? call.result[axis].assign(stored) : stored.assign(call[0][axis]);
    }
}

void exchange_position(Call call) {
    exchange_offsets(call, "Left", "Top");
}

void exchange_size(Call call) {
    exchange_offsets(call, "Right", "Bottom");
}

void declare_canvas(Declarer& declare) {
    declare.add_class("CanvasPanel", "PanelWidget");
    declare_natives(
        declare, {{"AddChildToCanvas", final_callable, "Widget* Content -> CanvasPanelSlot*", add_to_panel}});
    declare.add_struct("AnchorData", automatic, 4, STRUCT_Native | STRUCT_NoDestructor);
    declare.members("Margin Offsets, Anchors Anchors, Vector2D Alignment", visible);
    declare.add_class("CanvasPanelSlot", "PanelSlot");
    declare.members("AnchorData LayoutData, Bool bAutoSize, Int ZOrder", shown);
    declare_natives(declare,
                    {
                        {"SetPosition", takes_struct, "Vector2D InPosition", exchange_position},
                        {"GetPosition", takes_struct | pure_getter, "-> Vector2D", exchange_position},
                        {"SetSize", takes_struct, "Vector2D InSize", exchange_size},
                        {"GetSize", takes_struct | pure_getter, "-> Vector2D", exchange_size},
                        {"SetLayout", final_callable, "in AnchorData InLayoutData",
                         [](Call call) { layout_of(call).assign(call[0]); }},
                        {"SetOffsets", final_callable, "Margin InOffset",
                         [](Call call) { layout_of(call)["Offsets"].assign(call[0]); }},
                        {"SetAnchors", final_callable, "Anchors InAnchors",
                         [](Call call) { layout_of(call)["Anchors"].assign(call[0]); }},
                        {"SetAlignment", takes_struct, "Vector2D InAlignment",
                         [](Call call) { layout_of(call)["Alignment"].assign(call[0]); }},
                        {"SetAutoSize", final_callable, "Bool InbAutoSize",
                         [](Call call) { member_of(call.self, "bAutoSize").assign(call[0]); }},
                        {"SetZOrder", final_callable, "Int InZOrder", set_namesake},
                    });
}

void declare_text_block(Declarer& declare) {
    add_abstract_class(declare, "TextLayoutWidget", "Widget");
    declare.members("Enum<ETextJustify,Byte> Justification", shown);
    declare_natives(
        declare, {{"SetJustification", callable, "Enum<ETextJustify,Byte> InJustification", set_namesake}});
    declare.add_class("TextBlock", "TextLayoutWidget");
    declare.members("Text Text, SlateColor ColorAndOpacity, SlateFontInfo Font, Vector2D ShadowOffset, "
                    "LinearColor ShadowColorAndOpacity",
                    shown);
    declare_natives(
        declare,
        {
            {"SetText", callable, "Text InText",
             [](Call call) {
                 set_namesake(call);
                 refresh_text(call.self);
             }},
            {"GetText", pure_getter, "-> Text",
             [](Call call) {
                 const std::string* text = shown_text(call.self);
                 text != nullptr ? call.result.set_text(*text) : get_namesake(call);
             }},
            {"SetColorAndOpacity", final_callable, "SlateColor InColorAndOpacity", set_namesake},
            {"SetFont", final_callable, "SlateFontInfo InFontInfo", set_namesake},
            {"SetShadowOffset", takes_struct, "Vector2D InShadowOffset", set_namesake},
            {"SetShadowColorAndOpacity", takes_struct, "LinearColor InShadowColorAndOpacity", set_namesake},
        });
}

void create_widget(Call call) {
    UClass* type = call[1].type();
    const UObject* owner = call[2].object();
    if (is_dedicated_server() || !can_instantiate(type) ||
        !type->is_child_of(require<UClass>("/Script/UMG.UserWidget")) ||
        (owner != nullptr ? !is_local_controller(owner) : call[0].object() == nullptr)) {
        return;
    }
    const FWeakObjectPtr widget = FWeakObjectPtr::to(NewObject(game_instance(), type));
    initialize_widget(widget.get());
    call.result.set_object(widget.get());
}

} // namespace

void declare_widgets(Declarer& declare) {
    declare_slate(declare);
    declare.package("/Script/UMG");
    declare_widget(declare);
    declare_panel(declare);
    declare_canvas(declare);
    declare_text_block(declare);
    declare.add_class("WidgetBlueprintLibrary", "BlueprintFunctionLibrary");
    declare_natives(declare, {{"Create", cosmetic | FUNC_Static,
                               "Object* WorldContextObject, Class<UserWidget> WidgetType, "
                               "PlayerController* OwningPlayer -> UserWidget*",
                               create_widget}});
    declare.add_class("WidgetLayoutLibrary", "BlueprintFunctionLibrary");
    declare_natives(declare, {
                                 {"SlotAsCanvasSlot", static_getter, "Widget* Widget -> CanvasPanelSlot*",
                                  [](Call call) { call.result.assign(member_of(call[0].object(), "Slot")); }},
                                 {"RemoveAllWidgets", cosmetic | FUNC_Static, "Object* WorldContextObject",
                                  [](Call call) { call[0].object() != nullptr ? clear_screen() : void(); }},
                             });
    declare.reopen("SandboxLibrary");
    declare_natives(declare, {{"ScreenTexts", static_callable, "-> Array<Str>", [](Call call) {
                                   for (const std::string& text : texts_on_screen()) {
                                       call.result.append().set_text(text);
                                   }
                               }}});
}

void finish_widgets() {
    const auto default_value = [](const std::string& type, const char* name) {
        return member_of(default_object(require<UClass>("/Script/UMG." + type)), name);
    };
    default_value("Widget", "RenderOpacity").set_number(1);
    default_value("TextBlock", "Font")["Size"].set_number(24);
    default_value("TextBlock", "Font")["TypefaceFontName"].set_text("Bold");
    default_value("CanvasPanelSlot", "LayoutData")["Offsets"]["Right"].set_number(100);
    default_value("CanvasPanelSlot", "LayoutData")["Offsets"]["Bottom"].set_number(30);
    for (const char* channel : {"R", "G", "B", "A"}) {
        default_value("UserWidget", "ColorAndOpacity")[channel].set_number(1);
        default_value("Border", "BrushColor")[channel].set_number(1);
        default_value("TextBlock", "ColorAndOpacity")["SpecifiedColor"][channel].set_number(1);
    }
}

} // namespace sandbox
