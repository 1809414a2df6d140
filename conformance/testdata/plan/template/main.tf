resource "aws_launch_template" "bare" {
  image_id = "ami-0123456789abcdef0"
}

output "id" {
  value = aws_launch_template.bare.id
}
