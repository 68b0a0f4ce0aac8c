# What `opgen explain` says about a skeleton whose tensors each have a length of their own.
longest:
  en: The skeleton walks each tensor as a flat array to its own end. The longest has {elements}.
  zh: 骨架把每个张量当作一维数组，各自处理到末尾为止。最长的张量有 {elements}。
