# Questions about the JSON report. A function is "name", or "name@end-of-its-image's-path".

def fns($spec):
  . as $report
  | .functions[]
  | select(.name == $spec
      or (.name as $name | ($spec | startswith($name + "@"))
          and ($report.images[.image].path | endswith($spec | ltrimstr($name + "@")))));

def fn($spec):
  [fns($spec)] | if length == 1 then .[0] else error("\(length) functions match \($spec)") end;

def arc($caller; $callee):
  fn($caller).id as $from | fn($callee).id as $to
  | .arcs[] | select(.caller == $from and .callee == $to);

def image($suffix): .images[] | select(.path | endswith($suffix));

def near($expected; $tolerance): (. - $expected | fabs) <= $tolerance * $expected;

def summary:
  "cpu \(.cpu_seconds), sampled \(.sampled_seconds), overhead \(.overhead_seconds)",
  (.functions | sort_by(-.total_seconds) | .[:25][] | tojson);

# Since 1.7, jq prints a number as the input had it, so that 1.0 is not 1.
def plain: walk(if type == "number" then . + 0 else . end);
