# Google Benchmark's JSON to a bar chart in SVG. A hook's bars are what it adds to the call.

include "statistics";

[["call_int", "Call a function with two integers"], ["call_string", "Call one with two strings"],
 ["get_property", "Read a property"], ["hook_watch", "A Lua hook on a native function"],
 ["hook_from_bytecode", "The same, called from Blueprint"]] as $cases
| [["jit", "uthunk", "#0969da"], ["handwritten", "hand-written", "#8c959f"], ["floor", "floor", "#c8d1da"]] as $bars
| (times | map({("\(.case)/\(.implementation)"): .ns}) | add) as $ns
| def length_of($case; $bar): $ns["\($case)/\($bar)"] - ($ns["\($case)/unhooked"] // 0);
  def text($x; $y; $more): "<text x=\"\($x)\" y=\"\($y)\" \($more)>\(@html)</text>";
  (340 / ([length_of($cases[][0]; $bars[][0])] | max)) as $scale
| (($cases | length) * 68 + 8) as $height
| "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"\($height)\" font-family=\"sans-serif\" font-size=\"13\">",
  "<rect width=\"720\" height=\"\($height)\" fill=\"#fff\"/>",
  ($cases | to_entries[] | (.key * 68 + 12) as $top | .value as [$case, $title]
   | ($title | text(240; $top + 30; "text-anchor=\"end\"")),
     ($bars | to_entries[] | ($top + .key * 18) as $y | .value as [$bar, $name, $colour]
      | length_of($case; $bar) as $time | ($time * $scale | round) as $width
      | "<rect x=\"250\" y=\"\($y)\" width=\"\($width)\" height=\"15\" fill=\"\($colour)\"/>",
        ("\($time | round) ns, \($name)" | text(256 + $width; $y + 12; "fill=\"#424a53\"")))),
  "</svg>"
