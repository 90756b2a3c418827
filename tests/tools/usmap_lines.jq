# The lines that read_usmap.lua should print for the types of a jmap dump.
def short: if . then sub(".*[.:]"; "") else "none" end;
def type_text:
    (.type | rtrimstr("Property")) as $kind
    | if .opaque_type then "Unknown"
      elif $kind == "Struct" then "Struct<\(.struct | short)>"
      elif .enum then "Enum<\((.container // {type: "Byte"}) | type_text),\(.enum | short)>"
      elif .value_prop then "Map<\(.key_prop | type_text),\(.value_prop | type_text)>"
      elif .inner or .key_prop then "\($kind)<\((.inner // .key_prop) | type_text)>"
      elif $kind | startswith("Multicast") then "MulticastDelegate"
      else {Class: "Object", SoftClass: "SoftObject", FUtf8Str: "Utf8Str"}[$kind] // $kind end;
.objects | to_entries[] | select(.value.type | IN("Enum", "Class", "ScriptStruct")) | (.key | short) as $name | .value
| if .type == "Enum" then .names[] | "\($name) \(.[1]) \(.[0] | sub(".*::"; ""))"
  else
      [.properties[] | "\(.name) \(type_text)" as $text | range(.array_dim) | $text] as $slots
      | "\($name) : \(.super_struct | short) \($slots | length)", ($slots | to_entries[] | "\($name) #\(.key) \(.value)")
  end
