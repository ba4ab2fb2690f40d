(comment) @comment.inside
(comment)+ @comment.around
(instruction [(register) (register_range) (number) (identifier) (call) (modifier) (flag)] @parameter.inside)
