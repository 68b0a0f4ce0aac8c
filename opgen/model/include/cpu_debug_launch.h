// A program includes this for <<<>>> in a build for the CPU. The model's build gives every program that.
#pragma once
